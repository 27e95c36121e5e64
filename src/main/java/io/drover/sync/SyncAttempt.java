package io.drover.sync;

import io.drover.apply.Breaker;
import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.apply.Retries;
import io.drover.apply.TableReport;
import io.drover.apply.Tenure;
import io.drover.copy.Recovery;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.plan.Links;
import io.drover.plan.OwnSource;
import io.drover.plan.Plan;
import io.drover.plan.Planner;
import io.drover.plan.Share;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import io.drover.state.ServerClock;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.state.Updates;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One pass over a job's tables. A sync keeps no checkpoints: after an interruption it finds what is left to do. */
final class SyncAttempt implements AutoCloseable {
    private final SyncRun run;
    private final JobRun job;
    private final Database target;
    private final Retries retries;
    private final List<TableSync> tables = new ArrayList<>();
    private final List<Pairing> pairings = new ArrayList<>();
    private final List<TablePlan> missing = new ArrayList<>();

    private final Tenure tenure;
    private @Nullable TableStates states;

    SyncAttempt(SyncRun run, Retries retries) {
        this.run = run;
        this.job = run.job();
        this.target = job.target();
        this.retries = retries;
        this.tenure = new Tenure(job, retries);
    }

    void plan() throws SQLException {
        TableStates read =
                run.purpose().writes() ? Recovery.recovered(tenure, job.report()::problem) : tenure.readStates();
        states = read;
        Plan plan = Planner.plan(
                job.job().asCompared(),
                job.source(),
                target,
                read,
                null,
                !run.purpose().proves() || run.purpose().writes(),
                (spec, source, table) -> {
                    if (run.purpose().writes()) {
                        Planner.expectRollback(target, table);
                    }
                    return true;
                });
        job.fail(plan.refusals());
        pairings.clear();
        missing.clear();
        ServerClock clock = new ServerClock(target);
        plan.tables().stream().filter(this::isWanted).forEach(table -> pair(table, clock));
    }

    private TableState stateOf(TablePlan table) {
        return Objects.requireNonNull(states).of(Share.stateName(table.spec(), table.name()));
    }

    private boolean isWanted(TablePlan table) {
        TableReport report = job.reportOf(table);
        TableState state = stateOf(table);
        boolean isKnown = table.keepsDefinition() && state.holds(table.specDigest(job.source()));
        if (!run.purpose().proves() && table.keyFields().isEmpty()) {
            report.fail("It has no key to match rows by: name one with --key or \"key\", or copy it instead.");
        } else if (job.onlyIfChanged() && isKnown) {
            report.end(TableReport.Outcome.SKIPPED);
        } else if (!run.purpose().proves() && !isKnown) {
            // A job on a timer says these once, not in every run.
            table.notes(target.dialect()).forEach(report::note);
        }
        return report.outcome() == TableReport.Outcome.RUNNING;
    }

    /** Pairs a missing table too, so that a job which could not keep it in step does not create it. */
    private void pair(TablePlan table, ServerClock clock) {
        try {
            Pairing pairing =
                    new Pairing(table, table.keyFields(), false, job, new OtherSources(job, table), clock::now);
            if (table.keepsDefinition()) {
                pairings.add(pairing);
            } else {
                missing.add(table);
            }
        } catch (DroverException e) {
            job.reportOf(table).fail(Failures.sentence(e));
        }
    }

    /** The copy, if any, that creates without rows the missing tables whose every row has to pass as a change. */
    List<JobRun> emptyCopy() {
        List<TablePlan> empty = missing.stream()
                .filter(table -> run.purpose().writes() && Creation.needsEachRowSynced(table))
                .toList();
        return Creation.copyOf(job, empty, "1 = 0", new JobReport(job.job().name()));
    }

    /** Passes on why such a copy failed, and looks at the target again. */
    void afterEmptyCopy(JobRun copy) throws SQLException {
        for (TableReport table : copy.report().tables()) {
            if (table.outcome() == TableReport.Outcome.FAILED) {
                table.problems().forEach(job.report().table(table.source(), table.target(), 0)::fail);
            }
        }
        plan();
    }

    /** Claims the tables that exist, if the run writes. */
    List<GroupSync> groups() throws SQLException {
        List<TableState> seen =
                pairings.stream().map(pairing -> stateOf(pairing.plan())).toList();
        List<SyncLedger> ledgers = run.purpose().writes() && !pairings.isEmpty() ? claim(seen) : List.of();
        AtomicBoolean serverIsGone = new AtomicBoolean();
        for (int i = 0; i < pairings.size(); i++) {
            Pairing pairing = pairings.get(i);
            SyncLedger ledger = ledgers.isEmpty() ? null : ledgers.get(i);
            if (ledger == null) {
                job.reportOf(pairing.plan()).forgetFlags();
            }
            tables.add(new TableSync(
                    run, pairing, seen.get(i), ledger, job.reportOf(pairing.plan()), new Breaker(job, serverIsGone)));
        }
        return Links.groups(tables, table -> table.pairing().plan()).stream()
                .map(group -> new GroupSync(group, run.purpose().writes()))
                .toList();
    }

    private List<SyncLedger> claim(List<TableState> seen) throws SQLException {
        List<Claim> claims = tenure.claimInPlace(Objects.requireNonNull(states), seen);
        List<SyncLedger> ledgers = new ArrayList<>();
        for (int i = 0; i < claims.size(); i++) {
            ledgers.add(new SyncLedger(claims.get(i), pairings.get(i), job));
        }
        target.transaction(connection -> Updates.together(connection, ledgers, ledger -> ledger.begin(connection)));
        return ledgers;
    }

    /** Settles each table. If one was interrupted and another attempt is due, it throws the cause instead. */
    void finish() throws SQLException {
        List<TableSync> done =
                tables.stream().filter(table -> table.breaker().isGoing()).toList();
        tables.stream()
                .filter(table -> !table.breaker().isGoing() && !table.breaker().isInterrupted())
                .forEach(TableSync::giveUp);
        List<TableSync> interrupted =
                tables.stream().filter(table -> table.breaker().isInterrupted()).toList();
        Optional<Throwable> cause = interrupted.stream()
                .flatMap(table -> table.breaker().failure().stream())
                .findFirst();
        if (run.purpose().writes() && !done.isEmpty()) {
            target.transaction(connection -> Updates.together(
                    connection, done, table -> table.ledger().orElseThrow().end(connection)));
        }
        done.forEach(this::conclude);
        if (cause.isPresent() && retries.allowAnother()) {
            throw new DroverException(Failures.describe(cause.get()), cause.get());
        }
        interrupted.forEach(table -> table.report()
                .fail(Failures.sentence(
                        table.breaker().failure().or(() -> cause).orElseThrow())));
        if (!run.purpose().writes()) {
            for (TablePlan table : missing) {
                Creation.review(run, table, job.reportOf(table));
            }
        }
    }

    private void conclude(TableSync table) {
        TableReport report = table.report();
        long differing = report.flagged(Flag.NEW) + report.flagged(Flag.CHANGED) + report.flagged(Flag.DELETED);
        boolean keyless = !table.pairing().hasKey();
        TablePlan plan = table.pairing().plan();
        if (differing > 0
                && keyless
                && run.purpose().writes()
                && plan.spec().where() == null
                && table.pairing().target().scope().isEmpty()
                && !plan.spec().keepsExtraRows()) {
            report.note("It has no key, so all its rows were replaced.");
            missing.add(plan);
            return;
        }
        if (differing > 0 && (run.purpose() == SyncRun.Purpose.VERIFY || keyless)) {
            report.problem("Rows that differ: " + differing
                    + (keyless ? ". It has no key, so no statement can mend one row: copy it again." : "."));
        }
        report.end(TableReport.Outcome.DONE);
    }

    /** The copy, if any, that fills the missing tables. It comes last, when their parents are in step. */
    List<JobRun> fullCopy() {
        return Creation.copyOf(job, run.purpose().writes() ? missing : List.of(), null, job.report());
    }

    void afterFullCopy() throws SQLException {
        // The copy has recorded itself as the source of all rows, which a job that deletes nothing is not.
        List<TablePlan> upserted = missing.stream()
                .filter(table ->
                        table.spec().keepsExtraRows() && job.reportOf(table).outcome() == TableReport.Outcome.DONE)
                .toList();
        if (!upserted.isEmpty()) {
            target.transaction(connection -> Updates.together(
                    connection,
                    upserted,
                    table -> OwnSource.of(job.job(), job.source(), target, table)
                            .recordAlone(connection, stateOf(table))));
        }
        missing.stream()
                .filter(table -> !table.keepsDefinition())
                .map(job::reportOf)
                .forEach(report -> report.flag(Flag.NEW, report.tally().written()));
    }

    @Override
    public void close() {
        tables.forEach(TableSync::close);
        tenure.close();
    }
}
