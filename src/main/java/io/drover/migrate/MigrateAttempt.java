package io.drover.migrate;

import io.drover.apply.Breaker;
import io.drover.apply.JobRun;
import io.drover.apply.Retries;
import io.drover.apply.TableReport;
import io.drover.dialect.Failures;
import io.drover.job.TableSpec;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.model.Tally;
import io.drover.plan.TablePlan;
import io.drover.state.ServerClock;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.sync.DeleteGuard;
import io.drover.sync.OtherSources;
import io.drover.sync.Pairing;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over a migration. It keeps no checkpoint but the rows and their ids: the next pass finds what is left to do. */
final class MigrateAttempt implements AutoCloseable {

    private final MigrateRun run;
    private final JobRun job;
    private final Retries retries;
    private final TableReport report;
    private final Breaker breaker;
    private final long startedNanos = System.nanoTime();
    private final List<MigrateWorker> workers = new ArrayList<>();
    private @Nullable Preparation preparation;
    private @Nullable MigrateLedger ledger;
    private @Nullable Intake intake;

    MigrateAttempt(MigrateRun run, Retries retries) {
        this.run = run;
        this.job = run.job();
        this.retries = retries;
        this.breaker = new Breaker(job, new AtomicBoolean());
        TableSpec spec = job.job().tables().get(0);
        this.report = job.report().table(spec.pattern(), Objects.requireNonNullElse(spec.target(), spec.pattern()), 0);
        report.forgetFlags();
        report.startFrom(Tally.ZERO);
    }

    Breaker breaker() {
        return breaker;
    }

    /** Plans the job, claims its table, and gives the inputs to read. */
    List<InputTable> begin() {
        List<InputTable> inputs = new ArrayList<>();
        breaker.attempt(() -> {
            TableStates states = TableStates.read(job.target());
            retries.expectNoTakeover(states);
            preparation = new Preparation(run, states);
            Blueprint blueprint = preparation.blueprint();
            TableState state = states.of(blueprint.plan().name());
            if (job.onlyIfChanged()
                    && blueprint.plan().existing() != null
                    && state.holds(blueprint.digest())
                    && state.phase() == TableState.Phase.DONE) {
                report.end(TableReport.Outcome.SKIPPED);
                return;
            } else if (state.phase() == TableState.Phase.PUBLISHING) {
                throw new DroverException("A copy into it is half published: run that copy again first.");
            }
            ledger = run.writes() ? new MigrateLedger(run, blueprint, states, retries) : null;
            inputs.addAll(preparation.inputs());
        });
        return inputs;
    }

    void load(InputTable input) {
        breaker.attempt(() -> Objects.requireNonNull(preparation).load(input));
    }

    /** Joins and sorts. Rows that refer to each other get one worker, so that each tier commits before the next. */
    List<MigrateWorker> workers(int most) {
        Preparation prepared = preparation;
        if (prepared != null && report.outcome() == TableReport.Outcome.RUNNING) {
            breaker.attempt(() -> {
                prepared.join()
                        .rowsIn(job.source(), job.job().tables().get(0).query())
                        .forEach(report::input);
                prepared.join().notes().forEach(report::note);
                if (ledger != null && prepared.join().readsSeparately()) {
                    report.note("It is not one moment of the source, since its inputs are read one by one. If they were"
                            + " written meanwhile, some of those writes are missing: run verify.");
                }
                Agenda agenda = prepared.agenda();
                TablePlan plan = prepared.blueprint().plan();
                plan.notes(job.target().dialect()).forEach(report::note);
                Pairing pairing = new Pairing(
                        plan,
                        plan.keyFields(),
                        false,
                        job,
                        new OtherSources(job, plan),
                        new ServerClock(job.target())::now);
                if (!pairing.target().isIndexed()) {
                    report.note("No index begins with its key, so a later run is slow to find its rows: add one.");
                }
                List<String> oldKey = ledger == null ? List.of() : checkIds(ledger, prepared, agenda, pairing);
                if (ledger != null) {
                    expectNoMassDelete(prepared, agenda, pairing);
                    ledger.prepare(prepared.blueprint(), prepared.ids());
                }
                Intake rows = ledger != null
                        ? prepared.toWrite(agenda, pairing.mapper())
                        : prepared.toRead(agenda, pairing.mapper());
                intake = rows;
                IntStream.range(0, agenda.isTiered() ? 1 : most)
                        .forEach(i -> workers.add(new MigrateWorker(
                                rows,
                                new Judge(pairing, rows.layout(), prepared.targetHasRows(), oldKey),
                                ledger,
                                report,
                                breaker)));
            });
        }
        return workers;
    }

    /** Throws if the id map may lead to other rows. Gives the target's columns that tell whose row an id leads to. */
    private static List<String> checkIds(MigrateLedger ledger, Preparation prepared, Agenda agenda, Pairing pairing)
            throws SQLException {
        if (prepared.blueprint().newId().isEmpty()) {
            return List.of();
        }
        IdReuse reuse = ledger.watchIds(prepared.blueprint(), prepared.join());
        if (prepared.targetHasRows() && reuse.needsCheck()) {
            try (Intake rows = prepared.toRead(agenda, pairing.mapper())) {
                reuse.expectNoOverwrite(rows, new Judge(pairing, rows.layout(), true, List.of()));
            }
        }
        return reuse.provenKeyColumns();
    }

    /** Looks the keys up before the first is deleted, unless they are too few to matter. */
    private static void expectNoMassDelete(Preparation prepared, Agenda agenda, Pairing pairing) throws SQLException {
        if (pairing.plan().spec().load() != TableSpec.Load.DELETE
                || DeleteGuard.objection("A migration", agenda.count(), pairing).isEmpty()) {
            return;
        }
        long deletes = 0;
        try (Intake rows = prepared.toRead(agenda, pairing.mapper())) {
            Judge judge = new Judge(pairing, rows.layout(), true, List.of());
            while (rows.hasNext()) {
                deletes += judge.differences(rows.next(Integer.MAX_VALUE)).size();
            }
        }
        DeleteGuard.objection("A migration", deletes, pairing).ifPresent(cause -> {
            throw new DroverException(cause);
        });
    }

    /** Settles the table. If it was interrupted and another attempt is due, it throws the cause instead. */
    void finish() {
        if (report.outcome() == TableReport.Outcome.SKIPPED) {
            return;
        }
        breaker.attempt(this::conclude);
        report.addTime(System.nanoTime() - startedNanos);
        Throwable cause = breaker.failure().orElse(null);
        MigrateLedger kept = ledger;
        if (cause == null) {
            report.end(TableReport.Outcome.DONE);
        } else if (cause instanceof ConfigException mistake) {
            throw mistake;
        } else if (breaker.isInterrupted() && retries.allowAnother()) {
            throw new DroverException(Failures.describe(cause), cause);
        } else {
            report.fail(Failures.sentence(cause));
            if (kept != null) {
                Failures.closeQuietly(() -> kept.fail(Failures.sentence(cause)));
            }
        }
    }

    private void conclude() throws SQLException {
        if (Objects.requireNonNull(intake).hasNext()) {
            throw new DroverException("A route stopped before every row was written.");
        }
        long differing = report.flagged(Flag.NEW) + report.flagged(Flag.CHANGED) + report.flagged(Flag.DELETED);
        Tally tally = report.tally();
        report.flag(Flag.IDENTICAL, Math.max(0, tally.read() - tally.rejected() - tally.skipped() - differing));
        if (ledger != null) {
            ledger.complete(Objects.requireNonNull(preparation).blueprint().plan(), report);
        } else if (differing > 0) {
            report.problem("Rows that differ: " + differing + ".");
        }
    }

    @Override
    public void close() {
        Stream.<@Nullable AutoCloseable>of(intake, preparation, ledger)
                .filter(Objects::nonNull)
                .forEach(Failures::closeQuietly);
    }

    @Override
    public String toString() {
        return job.toString();
    }
}
