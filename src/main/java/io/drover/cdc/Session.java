package io.drover.cdc;

import io.drover.apply.Breaker;
import io.drover.apply.JobRun;
import io.drover.apply.Preflight;
import io.drover.apply.TableReport;
import io.drover.capture.Audit;
import io.drover.capture.Captured;
import io.drover.capture.Chosen;
import io.drover.dialect.Failures;
import io.drover.dialect.Server;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.state.Claim;
import io.drover.state.Run;
import io.drover.state.Schedule;
import io.drover.state.ServerClock;
import io.drover.state.StateSchema;
import io.drover.state.TableState;
import io.drover.state.Updates;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's hold on a job's tables, for as long as nothing about them changes. It starts from what is stored, so
 * going on after an outage, a new column or a kill is the same code.
 */
final class Session implements AutoCloseable {

    private final CdcContext context;
    private final Audience audience;
    private final JobRun job;
    private final Set<String> earlierRuns;
    private final ServerClock sourceClock;
    private final AtomicBoolean serverIsGone = new AtomicBoolean();
    private final List<Feed> feeds = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final Vigil vigil;
    private final TargetWatch targetWatch;
    private final Reconciler reconciler;
    private final Chore checkpoints = new Chore(Duration.ofSeconds(1), 0);
    private final Chore timeStamps = new Chore(Duration.ofSeconds(2), 10);

    private @Nullable HandMadeSchedule handMadeSchedule;
    private @Nullable Run run;
    private boolean wasBusy;

    /** The job's target is the audience's home. The session adds its run to the earlier ones of this process. */
    Session(CdcContext context, Audience audience, JobRun job, Set<String> earlierRuns) throws SQLException {
        this.context = context;
        this.audience = audience;
        this.job = job;
        this.earlierRuns = earlierRuns;
        this.vigil = new Vigil(job, audience);
        this.targetWatch = new TargetWatch(job);
        this.sourceClock = new ServerClock(job.source());
        this.reconciler = new Reconciler(job, sourceClock, vigil);
    }

    void open() throws SQLException {
        Preflight.checkSources(List.of(job.source()), job.report());
        new Schedule(job.source()).expectWritable();
        if (audience instanceof Target) {
            Preflight.checkTarget(job.target(), Server.Writes.ROWS, job.report());
        }
        Audit audit = vigil.begin();
        audit.reportUncaptured(job);
        failLostCaptures(audit);
        if (!audit.broken().isEmpty()) {
            Seats seats = new Seats(this);
            for (var table : audit.broken().entrySet()) {
                job.report()
                        .table(job.source().display(table.getKey().table()), "", 0)
                        .fail(table.getValue());
                seats.markBroken(audit.registrationOf(table.getKey()), table.getValue());
            }
        }
        lanes.addAll(audience.open(this, audit.captured()));
        reconciler.open(lanes);
        if (audience instanceof Target
                && audit.captured().stream()
                        .anyMatch(table -> table.registration().adopted())) {
            handMadeSchedule = HandMadeSchedule.find(job).orElse(null);
        }
        settle(true);
    }

    /** A wildcard leaves out a table that is not captured, which must not pass for one that it has followed. */
    private void failLostCaptures(Audit audit) throws SQLException {
        Set<TableName> leftOut = audit.uncaptured().stream()
                .filter(table -> !table.isNamed())
                .map(Chosen::table)
                .collect(Collectors.toSet());
        if (!leftOut.isEmpty()) {
            new LostCaptures(context, job.job())
                    .find(List.of(audience.home())).stream()
                            .map(LostCaptures.Lost::table)
                            .filter(leftOut::contains)
                            .distinct()
                            .forEach(table -> job.report()
                                    .table(job.source().display(table), "", 0)
                                    .fail(LostCaptures.CAUSE));
        }
    }

    JobRun job() {
        return job;
    }

    ServerClock sourceClock() {
        return sourceClock;
    }

    Reconciler reconciler() {
        return reconciler;
    }

    TargetWatch targetWatch() {
        return targetWatch;
    }

    boolean writesTables() {
        return audience instanceof Target;
    }

    List<TableName> tables() {
        return vigil.tables();
    }

    Set<String> consumers() {
        return feeds.stream().map(feed -> feed.entry().consumer()).collect(Collectors.toSet());
    }

    /** Over the tables that it has claimed in a database target. */
    LiveWatch liveWatch() {
        return new LiveWatch(
                job.target(),
                audience instanceof Target
                        ? feeds.stream()
                                .map(feed -> feed.claim.before().target())
                                .toList()
                        : List.of());
    }

    Run run() throws SQLException {
        if (run == null) {
            new StateSchema(job.target()).createIfMissing();
            run = Run.begin(job.target(), job.job().name(), Set.copyOf(earlierRuns));
            earlierRuns.add(run.id());
        }
        return run;
    }

    Breaker newBreaker() {
        return new Breaker(job, serverIsGone);
    }

    TableReport reportOf(Captured table, TableName seat) {
        return job.report()
                .table(
                        job.source().display(table.name()),
                        job.target().display(TableState.isPart(seat) ? TableState.tableOf(seat) : seat),
                        0);
    }

    void adopt(List<Feed> more) {
        feeds.addAll(more);
    }

    /** Makes one pass over what has changed, and tells whether there was anything to do. */
    boolean tick() throws SQLException {
        vigil.auditIfDue(() -> {
            expectSameHistory();
            compareAgain(targetWatch.changed(feeds));
            for (Lane lane : lanes) {
                if (lane.isOutdated()) {
                    throw new Vigil.Outdated(false);
                }
            }
        });
        OffsetDateTime began = sourceClock.now();
        context.request().accept(CdcRoutes.POLL, this);
        if (wasBusy) {
            targetWatch.afterPass();
        }
        reconciler.advance();
        // A version must never be written again, and a Replay knows only of its own span.
        settle(!wasBusy
                || checkpoints.isDue()
                || feeds.stream().anyMatch(feed -> feed.table().versionsEachStep()));
        if (timeStamps.isDue()) {
            markSynced(began);
        }
        List<Feed> toSync = reconciler.toSync();
        if (!toSync.isEmpty()) {
            toSync.forEach(Feed::markUncompared);
            settle(true);
            throw new Vigil.Outdated(true);
        }
        // A sink with a gap is not caught up until its comparison ends, so its follower does not pause.
        if (!wasBusy && !isCaughtUp()) {
            reconciler.awaitScan();
        }
        return wasBusy || reconciler.hasWork();
    }

    /** A source that is put back from a backup has its entries put back too, and the pool may reconnect unnoticed. */
    private void expectSameHistory() throws SQLException {
        Map<TableName, List<Schedule.Entry>> stored = new Schedule(job.source())
                .read(feeds.stream().map(feed -> feed.table().name()).toList());
        for (Feed feed : feeds) {
            Schedule.Entry own = feed.entry();
            if (stored.getOrDefault(own.table(), List.of()).stream()
                    .noneMatch(it -> it.consumer().equals(own.consumer()) && it.checkpoint() == own.checkpoint())) {
                throw new Vigil.Outdated(false);
            }
        }
    }

    /** Has a new session compare these feeds' tables, if there are any. */
    private void compareAgain(List<Feed> changed) throws SQLException {
        if (!changed.isEmpty()) {
            changed.forEach(Feed::markUncompared);
            checkpoint(changed);
            throw new Vigil.Outdated(false);
        }
    }

    /** The lanes that have work, each with its pass begun. */
    List<Lane> poll() throws SQLException {
        Set<Feed> busy;
        try {
            busy = Set.copyOf(ShadowTable.having(
                    job.source(), feeds, feed -> feed.table().shadow().name(), Feed::unread));
        } catch (SQLException e) {
            vigil.audit();
            throw e;
        }
        feeds.stream().filter(feed -> !busy.contains(feed)).forEach(Feed::markIdle);
        List<Lane> working = lanes.stream()
                .filter(lane -> lane.isOwedAPass()
                        || lane.feeds().stream()
                                .anyMatch(feed ->
                                        busy.contains(feed) || (feed.breaker.isGoing() && feed.rejects.isRetryDue())))
                .toList();
        wasBusy = !working.isEmpty();
        vigil.expectSameColumns(busy.stream().map(feed -> feed.table().table()).toList());
        compareAgain(targetWatch.emptiedBeforePass(busy));
        // If this pass is interrupted, a backup of the source from before it must still be behind the consumer.
        checkpoint(feeds.stream()
                .filter(feed -> busy.contains(feed) && feed.breaker.isGoing() && feed.hasOldCheckpoint())
                .toList());
        working.forEach(lane -> lane.expect(busy));
        return working;
    }

    /** Whether all that was committed before the last pass has been read. */
    boolean isCaughtUp() {
        return feeds.stream().allMatch(Feed::isCaughtUp);
    }

    boolean isOwedAPass() {
        return lanes.stream().anyMatch(Lane::isOwedAPass);
    }

    /** Acknowledges what is delivered, and gives up on the feeds that have failed. It throws a failure that may pass. */
    void settle(boolean acknowledge) throws SQLException {
        List<Feed> stopped =
                feeds.stream().filter(feed -> !feed.breaker.isGoing()).toList();
        if ((acknowledge || !stopped.isEmpty()) && !serverIsGone.get()) {
            checkpoint(feeds.stream()
                    .filter(feed -> feed.breaker.isGoing() && feed.hasNews())
                    .toList());
        }
        for (Feed feed : stopped) {
            Throwable cause = feed.breaker.failure().orElse(null);
            if (cause != null && (feed.breaker.isInterrupted() || Claim.isLost(cause))) {
                throw new DroverException(Failures.describe(cause), cause);
            }
        }
        if (!stopped.isEmpty()) {
            // A failure may only be the first sign of a changed table.
            vigil.audit();
            if (targetWatch.isAnyReplaced(stopped)) {
                throw new Vigil.Outdated(false);
            }
            for (Feed feed : stopped) {
                feeds.remove(feed);
                feed.giveUp();
            }
        }
    }

    private void checkpoint(List<Feed> moved) throws SQLException {
        if (!moved.isEmpty()) {
            announce(moved);
            job.target().transaction(connection -> Updates.together(connection, moved, feed -> feed.save(connection)));
            job.source()
                    .transaction(
                            connection -> Updates.together(connection, moved, feed -> feed.acknowledge(connection)));
            checkpoints.done();
        }
    }

    /** If an entry is not as it was, the next session finds out whether the source was restored or another took over. */
    private void announce(List<Feed> moved) throws SQLException {
        try {
            job.source()
                    .transaction(connection -> Updates.together(connection, moved, feed -> feed.announce(connection)));
        } catch (Claim.Lost e) {
            throw new Vigil.Outdated(false);
        }
    }

    private void markSynced(OffsetDateTime time) throws SQLException {
        List<Feed> synced = feeds.stream().filter(Feed::isCaughtUp).toList();
        new Schedule(job.source()).markSynced(synced.stream().map(Feed::entry).toList(), time);
        if (handMadeSchedule != null) {
            handMadeSchedule.markSynced(
                    synced.stream().map(feed -> feed.table().name()).toList(), time);
        }
        timeStamps.done();
    }

    /** Acknowledges all, and leaves the tables to whoever wants them. The time is one before the last pass. */
    void end(OffsetDateTime syncedAt) throws SQLException {
        settle(true);
        markSynced(syncedAt);
        job.target()
                .transaction(connection ->
                        Updates.together(connection, feeds, feed -> feed.claim.end(connection, TableState.Phase.DONE)));
        feeds.forEach(feed -> feed.report.end(TableReport.Outcome.DONE));
    }

    @Override
    public void close() {
        reconciler.close();
        lanes.forEach(Lane::close);
        if (run != null) {
            run.close();
        }
    }

    @Override
    public String toString() {
        return job + " for " + audience.label();
    }
}
