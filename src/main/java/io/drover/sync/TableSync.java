package io.drover.sync;

import io.drover.apply.Breaker;
import io.drover.apply.TableReport;
import io.drover.dialect.Failures;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.model.Reject;
import io.drover.model.Tally;
import io.drover.state.TableState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** One table during one attempt at a sync or a verification. No step throws: a failure stops this table alone. */
final class TableSync implements AutoCloseable {
    private final SyncRun run;
    private final Pairing pairing;
    private final TableState state;
    private final @Nullable SyncLedger ledger;
    private final TableReport report;
    private final Breaker breaker;
    private final Multisets multisets;
    private final int seed = new Random().nextInt();

    private Spill spill = new Spill();
    private Rejections rejections;
    private @Nullable Comparison comparison;
    private @Nullable Mending writes;
    private boolean needsAnotherLook;

    /** A run that writes has a ledger. */
    TableSync(
            SyncRun run,
            Pairing pairing,
            TableState state,
            @Nullable SyncLedger ledger,
            TableReport report,
            Breaker breaker) {
        this.run = run;
        this.pairing = pairing;
        this.state = state;
        this.ledger = ledger;
        this.report = report;
        this.breaker = breaker;
        this.multisets = new Multisets(report);
        this.rejections = newRejections();
    }

    private Rejections newRejections() {
        return new Rejections(pairing.plan().spec().maxRejects(), run.purpose().writes());
    }

    Pairing pairing() {
        return pairing;
    }

    TableReport report() {
        return report;
    }

    Breaker breaker() {
        return breaker;
    }

    Optional<SyncLedger> ledger() {
        return Optional.ofNullable(ledger);
    }

    Optional<FanOut> fanOut() {
        return ledger().filter(it -> breaker.isGoing()).flatMap(SyncLedger::fanOut);
    }

    private Comparison comparison() {
        return Objects.requireNonNull(comparison);
    }

    /** Begins a comparison, and chooses its search. */
    void begin() {
        spill.close();
        spill = new Spill();
        rejections = newRejections();
        report.startComparing();
        breaker.attempt(() -> {
            pairing.checkBound();
            Search search = Searches.choose(run, pairing, state, report::note);
            comparison = new Comparison(pairing, search, spill, seed, rejections, report);
            if (!search.isComplete() && ledger != null) {
                for (Reject reject : ledger.earlierRejects()) {
                    carryOver(reject);
                }
            }
        });
    }

    List<Runnable> preparations() {
        return tasks(() -> comparison().search().preparations());
    }

    private void carryOver(Reject reject) throws SQLException {
        if (reject.form() == Reject.Form.SOURCE_KEY) {
            comparison().suspectAgain(reject);
        } else if (reject.form() == Reject.Form.TARGET_KEY) {
            rejections.add(reject);
        }
    }

    List<Runnable> scans() {
        return tasks(() -> comparison().search().scans(comparison()));
    }

    private interface Tasks {
        List<Search.Task> get() throws SQLException;
    }

    private List<Runnable> tasks(Tasks tasks) {
        List<Runnable> guarded = new ArrayList<>();
        breaker.attempt(() -> tasks.get().forEach(task -> guarded.add(() -> breaker.attempt(task::run))));
        return guarded;
    }

    void match() {
        needsAnotherLook = false;
        breaker.attempt(() -> {
            if (pairing.hasKey()) {
                comparison().match(meeting -> {});
                checkOtherSources(comparison().changed(), comparison().toDelete.count());
                guard(comparison().toDelete.count());
            } else {
                needsAnotherLook = multisets.judge(pairing, comparison());
                checkOtherSources(0, report.flagged(Flag.DELETED));
                guard(report.flagged(Flag.DELETED));
            }
        });
    }

    boolean needsAnotherLook() {
        return needsAnotherLook && breaker.isGoing();
    }

    private void checkOtherSources(long changes, long deletes) throws SQLException {
        if (ledger != null) {
            ledger.checkOtherSources(changes, deletes);
        }
    }

    private void guard(long deletes) throws SQLException {
        String message = run.purpose() == SyncRun.Purpose.VERIFY
                ? null
                : DeleteGuard.objection("A sync", deletes, pairing).orElse(null);
        if (message != null) {
            if (run.purpose().writes()) {
                throw new DroverException(message);
            }
            report.problem(message);
        }
    }

    /** The table's writes, or its deletes, in a run that writes. */
    Optional<Mending> mending(boolean deletes, List<TableSync> group) {
        if (!breaker.isGoing()) {
            return Optional.empty();
        }
        Mending mending = new Mending(this, group, deletes, suspects(deletes), spill);
        writes = deletes ? writes : mending;
        return Optional.of(mending);
    }

    Recheck newRecheck() {
        return new Recheck(pairing, rejections);
    }

    /** Whether the server has refused some of this round's writes. */
    boolean hasWaitingWrites() {
        return writes != null && writes.hasWaiting();
    }

    /** Whether another pass would bring back, as it should be, any row that a cascade has taken. */
    boolean restoresEveryRow() {
        return breaker.isGoing()
                && rejections.count() == 0
                && pairing.hasKey()
                && pairing.coversTarget()
                && pairing.plan().spec().sync().watermark() == null
                && !pairing.plan().spec().isLive();
    }

    private Spill.Records suspects(boolean deletes) {
        return deletes ? comparison().toDelete : comparison().toWrite;
    }

    /** The same, in a run that does not. */
    void review(boolean deletes, List<TableSync> group) {
        breaker.attempt(() -> {
            Recheck recheck = newRecheck();
            Review review = new Review(pairing, recheck, report, run.script());
            if (!deletes) {
                review.report(recheck::toWrite, suspects(false), List.of());
            } else if (suspects(true).count() > 0) {
                Cascades cascades = new Cascades(this, group);
                review.report(
                        suspects -> cascades.harmlessOutsideTheJob(
                                recheck.toDelete(suspects),
                                (held, cause) -> rejections.add(
                                        recheck.targetShape().reject(held.read().row(), "", cause))),
                        suspects(true),
                        cascades.conditions());
            }
        });
    }

    void record(Connection connection, List<Difference> written) throws SQLException {
        ledger().orElseThrow().record(connection, written);
    }

    void reject(List<Reject> refusals) {
        breaker.attempt(() -> refusals.forEach(rejections::add));
    }

    private Tally unwritten() {
        return new Tally(0, 0, rejections.count(), comparison().leftOut(), 0, 0);
    }

    void advanceCounters() {
        breaker.attempt(() -> ledger().orElseThrow().advanceCounters());
    }

    /** Records that the table is in step, but for its rejects. */
    void complete(Connection connection) throws SQLException {
        ledger().orElseThrow()
                .complete(
                        connection,
                        comparison().search(),
                        rejections.list(),
                        report.tally().plus(unwritten()));
    }

    /** Completes the report. */
    void finish() {
        breaker.attempt(() -> {
            Tally rejected = unwritten();
            if (ledger == null) {
                report.markRejectsUnstored();
                rejections.list().forEach(reject -> report.sample(() -> TableReport.Sample.of(reject)));
            }
            report.add(rejected);
            long unequal = report.flagged(Flag.NEW)
                    + report.flagged(Flag.CHANGED)
                    + rejections.ofSource()
                    + rejected.skipped();
            report.flag(Flag.IDENTICAL, Math.max(0, report.tally().read() - unequal));
        });
    }

    /** Records a failure that will not pass, with the rejects that may explain it. */
    void giveUp() {
        String cause = Failures.sentence(breaker.failure().orElseThrow());
        report.fail(cause);
        if (ledger != null) {
            Failures.closeQuietly(() -> ledger.fail(cause, rejections.list()));
        }
    }

    @Override
    public void close() {
        spill.close();
    }

    @Override
    public String toString() {
        return "sync of " + pairing.plan().name();
    }
}
