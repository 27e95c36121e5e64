package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.capture.Captured;
import io.drover.capture.Declarations;
import io.drover.capture.PatientDdl;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.Endpoint;
import io.drover.job.TableSpec;
import io.drover.model.ForeignKey;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.plan.Links;
import io.drover.plan.OwnSource;
import io.drover.plan.Refusal;
import io.drover.plan.Share;
import io.drover.state.LiveTables;
import io.drover.state.Schedule;
import io.drover.state.TableSources;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.state.Updates;
import io.drover.sync.Pairing;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A database as a consumer. Opening it follows the source's new columns, makes first copies, and makes up for gaps. */
final class Target implements Audience {
    private final CdcContext context;
    private final Endpoint endpoint;

    Target(CdcContext context, Endpoint endpoint) {
        this.context = context;
        this.endpoint = endpoint;
    }

    /** What the schedule table calls a database that it does not know yet. */
    static String consumerName(Database target, TableSpec spec) {
        return target.facts().database() + "@"
                + Names.digest(target.facts().instance() + "\0" + target.facts().schema(), 6)
                + (spec.target() == null ? "" : ":" + spec.target());
    }

    /**
     * Each part of a table is a consumer of its own. An earlier release followed a part under the table's own state,
     * and the first part to come keeps that consumer, so that no changes are kept for one that never returns.
     */
    private static String consumerName(Planned table, Seats seats) {
        TableSpec spec = table.plan().spec();
        String plain = consumerName(seats.job().target(), spec);
        if (!TableState.isPart(table.stateName())) {
            return plain;
        }
        Share share = Share.of(spec);
        return seats.attachment(table.table(), table.plan().name())
                .map(Attachment::consumer)
                .filter(former -> seats.states().all().stream()
                        .filter(state -> TableState.isPart(state.target()))
                        .flatMap(state -> seats.attachment(table.table(), state.target()).stream())
                        .noneMatch(it -> it.consumer().equals(former)))
                .orElse(share.constants().isEmpty() ? plain : partName(plain, share));
    }

    static String partName(String consumer, Share share) {
        return consumer + "#" + share.id();
    }

    private static TableName stateName(Captured table, Table existing) {
        return Share.stateName(table.chosen().spec(), existing.name());
    }

    @Override
    public String label() {
        return endpoint.label();
    }

    @Override
    public Endpoint home() {
        return endpoint;
    }

    @Override
    public boolean takes(TableSpec spec) {
        return true;
    }

    @Override
    public List<Lane> open(Session session, List<Captured> tables) throws SQLException {
        JobRun job = session.job();
        Seats seats = new Seats(session);
        TargetPlans plans = new TargetPlans(job, tables, seats.states(), true);
        expectNotAllLive(plans, tables, seats);
        for (var table : plans.existing().entrySet()) {
            seats.expectFree(stateName(table.getKey(), table.getValue()));
        }
        // Keys come first, since one can stand in the way of a column's change.
        if (CopiedKeys.follow(session, plans.planned(), seats.states())) {
            plans = new TargetPlans(job, tables, seats.states(), true);
        }
        List<Captured> evolved = evolve(session, plans, seats);
        if (!evolved.isEmpty()) {
            plans = new TargetPlans(job, tables, seats.states(), true);
        }
        giveUpOn(plans, tables, seats);
        session.targetWatch().open(plans.planned(), seats);

        Map<Captured, Schedule.Entry> entries = new LinkedHashMap<>();
        FirstCopies copies = new FirstCopies(context, job);
        for (Planned table : plans.planned()) {
            TableName name = table.stateName();
            if (session.reportOf(table.table(), name).outcome() != TableReport.Outcome.FAILED) {
                seats.expectFree(name);
                Schedule.Entry entry = seats.enter(
                        table, name, consumerName(table, seats), table.plan().keepsDefinition(), false);
                entries.put(table.table(), entry);
                copies.consider(
                        table,
                        entry.stage(),
                        seats.states().of(name),
                        seats.attachment(table.table(), name).isPresent() || inherits(table.table(), seats));
            }
        }
        if (copies.run()) {
            seats = new Seats(session);
            List<Captured> entered = List.copyOf(entries.keySet());
            plans = new TargetPlans(job, entered, seats.states(), true);
            if (CopiedKeys.follow(session, plans.planned(), seats.states())) {
                plans = new TargetPlans(job, entered, seats.states(), true);
            }
        }
        List<Planned> ready = new ArrayList<>();
        for (Planned table : plans.planned()) {
            TableReport report = session.reportOf(table.table(), table.plan().name());
            if (report.outcome() != TableReport.Outcome.FAILED) {
                ready.add(table);
            } else {
                seats.markFailed(
                        table.table(),
                        table.stateName(),
                        consumerName(table, seats),
                        String.join(" ", report.problems()));
            }
        }
        return lanes(session, seats, ready, entries);
    }

    /** Ends a job that has nothing left to do. The report says why for each table. */
    private static void expectNotAllLive(TargetPlans plans, List<Captured> tables, Seats seats) throws SQLException {
        JobRun job = seats.job();
        if (!tables.isEmpty() && plans.planned().isEmpty()) {
            List<TableName> names = TargetPlans.toCompare(job, tables, seats.states()).planned().stream()
                    .map(Planned::stateName)
                    .toList();
            Optional<LiveTables.Refused> cause =
                    seats.states().isStored() ? new LiveWatch(job.target(), names).ofAll() : Optional.empty();
            if (cause.isPresent()) {
                job.fail(plans.refusals());
                throw cause.get();
            }
        }
    }

    /** Only the first database to follow an adopted table is taken for the hand-made set-up's. Others need --replace. */
    private static boolean inherits(Captured table, Seats seats) {
        return table.registration().adopted()
                && seats.entriesOf(table).stream()
                        .noneMatch(it -> it.stage() == Schedule.Stage.FOLLOWING
                                && it.consumer().contains("@"));
    }

    /** Alters the target of each table whose columns are not those that it last followed, and returns those. */
    private static List<Captured> evolve(Session session, TargetPlans plans, Seats seats) throws SQLException {
        Map<Captured, Map<String, String>> changed = new LinkedHashMap<>();
        plans.existing()
                .forEach((table, existing) -> seats.attachment(table, stateName(table, existing))
                        .or(() -> seats.attachment(table, existing.name()))
                        .map(Attachment::columns)
                        .filter(columns ->
                                !columns.equals(Declarations.of(table.table().columns())))
                        .ifPresent(columns -> changed.put(table, columns)));
        Database target = session.job().target();
        for (Planned table :
                new TargetPlans(session.job(), List.copyOf(changed.keySet()), seats.states(), false).planned()) {
            Evolution evolution =
                    new Evolution(Objects.requireNonNull(changed.get(table.table())), table.plan(), target.dialect());
            TableReport report = session.reportOf(table.table(), table.plan().name());
            try {
                PatientDdl.run(target, evolution.statements());
                evolution.notes().forEach(report::note);
            } catch (SQLException e) {
                target.rethrowIfTransient(e);
                report.fail("The source's columns have changed, and the target refuses to follow ("
                        + Failures.describe(e) + "): alter it by hand. The statements were: "
                        + String.join("; ", evolution.statements()));
            }
        }
        return List.copyOf(changed.keySet());
    }

    private static void giveUpOn(TargetPlans plans, List<Captured> tables, Seats seats) {
        JobRun job = seats.job();
        job.fail(plans.refusals());
        for (Refusal refusal : plans.refusals()) {
            for (Captured table : tables) {
                Table existing = plans.existing().get(table);
                if (existing != null && job.target().display(existing.name()).equals(refusal.target())) {
                    seats.markFailed(
                            table,
                            stateName(table, existing),
                            consumerName(job.target(), table.chosen().spec()),
                            refusal.cause());
                } else if (existing == null
                        && job.source().display(table.name()).equals(refusal.source())) {
                    seats.markRefused(
                            table, consumerName(job.target(), table.chosen().spec()), refusal.cause());
                }
            }
        }
    }

    /** A first copy has recorded its source. This is for a source that has moved, or that was followed without one. */
    private static void recordSources(JobRun job, List<Planned> tables, TableStates states) throws SQLException {
        Function<Planned, TableSources.Source> sourceOf =
                it -> OwnSource.of(job.job(), job.source(), job.target(), it.plan());
        List<Planned> unrecorded = tables.stream()
                .filter(it -> !it.plan().knownSources().contains(sourceOf.apply(it)))
                .toList();
        if (!unrecorded.isEmpty()) {
            job.target()
                    .transaction(connection -> Updates.together(
                            connection,
                            unrecorded,
                            it -> sourceOf.apply(it)
                                    .record(connection, states.of(it.plan().name()))));
        }
    }

    private static List<Lane> lanes(
            Session session, Seats seats, List<Planned> ready, Map<Captured, Schedule.Entry> entries)
            throws SQLException {
        JobRun job = session.job();
        Database target = job.target();
        List<TableName> names = ready.stream().map(table -> table.plan().name()).toList();
        List<Feed> feeds = seats.take(
                ready.stream()
                        .map(table -> new Seats.Wanted(
                                table, table.stateName(), Objects.requireNonNull(entries.get(table.table()))))
                        .toList(),
                target.dialect());
        Map<TableName, List<ForeignKey>> arriving = target.dialect().catalog().references(target::query, names).stream()
                .collect(Collectors.groupingBy(ForeignKey::parent));
        recordSources(job, ready, seats.states());
        Map<String, Instant> queueAt = feeds.isEmpty() ? Map.of() : CapturedDeletes.readAll(target);
        List<TargetTable> tables = new ArrayList<>();
        for (int i = 0; i < ready.size(); i++) {
            Planned table = ready.get(i);
            Feed feed = feeds.get(i);
            feed.markCopied();
            if (feed.keys.merges() && !feed.keys.isIndexed()) {
                feed.report.note("Several keys of the source can become one, so each pass reads the whole table to find"
                        + " rows that meet: for speed, let the key pass as it is.");
            }
            feed.breaker.attempt(() -> {
                Pairing pairing = table.pairing(job, feed.claim.run().clock()::now);
                TargetTable it = new TargetTable(
                        feed,
                        pairing,
                        arriving.getOrDefault(table.plan().name(), List.of()),
                        new CapturedDeletes(
                                feed, pairing, queueAt.get(feed.claim.before().id())));
                seats.loadRejects(feed, it::keyOf);
                it.findReplay();
                tables.add(it);
            });
        }
        return Links.groups(tables, table -> table.pairing.plan()).stream()
                .<Lane>map(group -> new TargetLane(group, session.sourceClock()))
                .toList();
    }
}
