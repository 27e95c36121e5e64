package io.drover.cdc;

import io.drover.apply.Counters;
import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.apply.Pause;
import io.drover.apply.TableReport;
import io.drover.capture.Audit;
import io.drover.capture.Captured;
import io.drover.capture.Chosen;
import io.drover.copy.Orphans;
import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Sql;
import io.drover.job.Job;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.TableName;
import io.drover.plan.FormerCutovers;
import io.drover.plan.Planner;
import io.drover.state.Claim;
import io.drover.state.LiveTables;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.sync.SyncRoutes;
import io.drover.sync.SyncRun;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** {@code cdc cutover}: proves that the target can take the source's place. Each doubt is a problem in the report. */
public final class Cutover {
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    private final CdcContext context;
    private final JobRun job;
    private final Database source;
    private final Database target;
    private final JobReport report;

    public Cutover(CdcContext context, JobRun job) {
        this.context = context;
        this.job = job;
        this.source = job.source();
        this.target = job.target();
        this.report = job.report();
    }

    /**
     * If it is safe, it marks the tables as live; and if that is asked for, it then captures the other way. A table
     * that is live already is only compared.
     */
    public void run(boolean reverse, boolean acceptsRisk) throws SQLException {
        if (!reverse) {
            cutOver(false, acceptsRisk);
            return;
        }
        WayBack.expectWritable(job);
        ReversedTables reversed = new ReversedTables(job);
        if (reversed.isEmpty()) {
            cutOver(true, acceptsRisk);
            return;
        }
        Job others = reversed.others();
        reversed.confirm(context);
        if (report.result() != JobReport.Result.DONE) {
            report.problem("The switch is NOT safe.");
        } else if (others == null) {
            report.note("The way back was open already. The switch is safe.");
        } else {
            new Cutover(context, new JobRun(others, source, target, false, report)).cutOver(true, acceptsRisk);
        }
    }

    private void cutOver(boolean reverse, boolean acceptsRisk) throws SQLException {
        drain();
        Audit audit = new Audit(source, Chosen.of(job.job(), source, report));
        audit.broken()
                .forEach((table, cause) ->
                        report.table(source.display(table.table()), "", 0).fail(cause));
        audit.uncaptured()
                .forEach(table -> report.problem(source.display(table.table())
                        + " is not captured: run \"drover cdc install\" for it, or leave it out with --exclude."));
        Map<Captured, String> before = new HashMap<>();
        for (Captured table : audit.captured()) {
            before.put(table, new ShadowTable(source, table).now());
        }
        TableStates states = TableStates.read(target);
        TargetPlans plans = TargetPlans.toCompare(job, audit.captured(), states);
        LiveTables live = LiveTables.read(
                        target, plans.planned().stream().map(Planned::stateName).toList())
                .and(FormerCutovers.read(source, target, states));
        job.fail(plans.refusals());
        List<Planned> toSwitch = plans.planned().stream()
                .filter(table -> live.over(table.stateName()).isEmpty())
                .toList();
        Map<TableName, TableName> sequences = Map.of();
        if (!plans.planned().isEmpty()) {
            verify(plans.planned(), live);
            advanceCounters(toSwitch);
            sequences = advanceSequences(!toSwitch.isEmpty());
            checkForeignKeys(toSwitch);
        }
        expectNoWrites(before);
        if (report.result() == JobReport.Result.DONE) {
            markLive(plans.planned(), toSwitch, states);
        }
        if (report.result() != JobReport.Result.DONE) {
            report.problem("The switch is NOT safe.");
            return;
        }
        if (reverse) {
            new WayBack(job, plans.planned(), sequences).open(acceptsRisk);
        }
        report.note(
                report.result() == JobReport.Result.DONE
                        ? "The switch is safe."
                        : "The target is in step, and the way back is not ready.");
    }

    /** A load that another job has begun since the tables were verified may have changed them, or be about to. */
    private void markLive(List<Planned> tables, List<Planned> toSwitch, TableStates verified) throws SQLException {
        LiveTables.mark(
                target,
                tables.stream()
                        .collect(Collectors.toMap(
                                Planned::stateName,
                                it -> Planner.sourceLabel(source, it.table().name()))));
        TableStates now = TableStates.read(target);
        List<String> loaded = toSwitch.stream()
                .filter(table -> now.of(table.plan().name()).phase() == TableState.Phase.PUBLISHING
                        || now.of(table.stateName()).load().number()
                                != verified.of(table.stateName()).load().number())
                .map(table -> target.display(table.plan().name()))
                .toList();
        if (!loaded.isEmpty()) {
            LiveTables live = LiveTables.readOwn(target);
            live.lift(live.overAny(toSwitch.stream().map(Planned::stateName).toList()));
            report.problem("Another job is loading " + String.join(", ", loaded) + ": stop it, and run this again.");
        }
    }

    /** A process that follows the job is left to drain it. */
    private void drain() throws SQLException {
        JobReport drained = new JobReport(report.job());
        try {
            Following.drain(context, job.job(), drained);
        } catch (DroverException e) {
            if (Claim.isLost(e)) {
                awaitFollower();
            } else if (!(Failures.root(e) instanceof LiveTables.Refused)) {
                throw e;
            }
        }
        // What keeps a live table from being drained is no doubt, if it is found equal.
        Set<String> refusalsOfLive = LiveTables.read(target, List.of())
                .and(FormerCutovers.read(source, target, TableStates.read(target)))
                .all()
                .stream()
                .map(mark -> Failures.describe(mark.refusal()))
                .collect(Collectors.toSet());
        for (TableReport table : drained.tables()) {
            if (table.outcome() == TableReport.Outcome.FAILED && !refusalsOfLive.containsAll(table.problems())) {
                table.problems().forEach(report.table(table.source(), "", 0)::fail);
            }
        }
        if (drained.tally().rejected() > 0) {
            report.problem("Rejected rows: " + drained.tally().rejected() + ". \"drover rejects list\" says why.");
        }
    }

    private void awaitFollower() throws SQLException {
        // The backlog of other consumers is no reason to wait.
        Set<List<String>> own = MovedTables.consumers(job).entrySet().stream()
                .map(it -> List.of(source.display(it.getKey().table().name()), it.getValue()))
                .collect(Collectors.toSet());
        long least = Long.MAX_VALUE;
        for (long since = System.nanoTime();
                System.nanoTime() - since < PATIENCE.toNanos();
                Pause.of(Duration.ofMillis(250))) {
            long left = CdcStatus.of(job.job(), source).stream()
                    .filter(status -> own.contains(List.of(status.table(), status.consumer())) && status.isBehind())
                    .mapToLong(status -> 1 + status.backlog())
                    .sum();
            if (left == 0) {
                return;
            }
            since = left < least ? System.nanoTime() : since;
            least = Math.min(least, left);
        }
        report.problem("Another process follows this job, and the backlog has not gone: see \"drover cdc status\".");
    }

    private void verify(List<Planned> tables, LiveTables live) {
        Job compared =
                job.job().withTables(tables.stream().map(Planned::specToCompare).toList());
        context.request()
                .accept(
                        SyncRoutes.SYNC,
                        new SyncRun(
                                new JobRun(compared, source, target, false, report),
                                SyncRun.Purpose.VERIFY,
                                null,
                                null));
        tables.stream()
                .filter(table -> !reportOf(table).samples().isEmpty())
                .map(
                        table -> live.over(table.stateName())
                                .map(mark -> Failures.sentence(mark.refusal()))
                                .orElse(
                                        "If the source is no longer written, \"drover verify --repair\" mends rows that differ."))
                .distinct()
                .forEach(report::problem);
    }

    private void advanceCounters(List<Planned> tables) throws SQLException {
        for (Planned table : tables) {
            if (table.plan().keepsDefinition()) {
                target.run(connection -> new Counters(target, table.plan(), reportOf(table))
                        .advance(connection, table.plan().name()));
            }
        }
    }

    /** Gives their names at the source, by those at the target. */
    private Map<TableName, TableName> advanceSequences(boolean writes) throws SQLException {
        CutoverSequences sequences = new CutoverSequences(job, MovedTables.plan(job, TableStates.read(target)));
        if (writes) {
            sequences.advanceAndCheck();
        }
        return sequences.sources();
    }

    private void checkForeignKeys(List<Planned> tables) throws SQLException {
        for (Planned table : tables) {
            for (ForeignKey key :
                    table.plan().keepsDefinition() ? table.plan().target().foreignKeys() : List.<ForeignKey>of()) {
                long orphans = Orphans.count(target, key, key.child(), List.of(key.parent()));
                if (orphans > 0) {
                    reportOf(table)
                            .problem("Rows that have no parent in " + target.display(key.parent())
                                    + ", which foreign key " + key.name() + " demands: " + orphans
                                    + ". Mend them at the source.");
                } else {
                    target.run(connection -> Sql.execute(
                            connection,
                            target.dialect().ddl().validateForeignKey(key).stream()
                                    .toList()));
                }
            }
        }
    }

    /** The positions were taken before the tables were verified. */
    private void expectNoWrites(Map<Captured, String> positions) throws SQLException {
        Capture capture = source.dialect().capture();
        Set<String> written = new TreeSet<>();
        for (Captured table : positions.keySet()) {
            // In this order, so that a transaction which commits between the two is seen.
            if (source.get(connection -> capture.hasOpenWrites(
                            connection, table.shadow().name(), Objects.requireNonNull(positions.get(table))))
                    || !ShadowTable.having(
                                    source,
                                    List.of(table),
                                    it -> it.shadow().name(),
                                    it -> capture.positions().after(Objects.requireNonNull(positions.get(it))))
                            .isEmpty()) {
                written.add(source.display(table.name()));
            }
        }
        if (!written.isEmpty()) {
            report.problem("The source is still being written, or has an open transaction, in "
                    + String.join(", ", written) + ": stop the application, and run this again.");
        }
    }

    private TableReport reportOf(Planned table) {
        return report.table(
                source.display(table.table().name()),
                target.display(table.plan().name()),
                0);
    }
}
