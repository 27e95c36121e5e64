package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.capture.Captured;
import io.drover.capture.Declarations;
import io.drover.dialect.Dialect;
import io.drover.dialect.Failures;
import io.drover.model.Flag;
import io.drover.model.Reject;
import io.drover.model.TableName;
import io.drover.plan.Share;
import io.drover.state.Claim;
import io.drover.state.Registration;
import io.drover.state.Rejects;
import io.drover.state.Schedule;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.state.Updates;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A consumer's places, as they were at one moment: its entries in the source, and its rows in its own database. */
final class Seats {
    /** A table, its row in the consumer's database, and its entry. */
    record Wanted(Planned table, TableName seat, Schedule.Entry entry) {}

    private final Session session;
    private final JobRun job;
    private final Schedule schedule;
    private final TableStates states;
    private final Map<TableName, List<Schedule.Entry>> entries;
    private final BiFunction<TableState, Registration, Optional<Attachment>> attachments;
    private final Set<String> withRejects;
    private final Set<String> checkedRuns = new HashSet<>();

    Seats(Session session) throws SQLException {
        this.session = session;
        this.job = session.job();
        this.schedule = new Schedule(job.source());
        this.states = TableStates.read(job.target());
        this.entries = schedule.read(session.tables());
        this.attachments = Attachment.readAll(job.target(), states);
        this.withRejects = states.isStored() ? Rejects.tablesWithAny(job.target()) : Set.of();
    }

    JobRun job() {
        return job;
    }

    TableStates states() {
        return states;
    }

    Optional<Attachment> attachment(Captured table, TableName seat) {
        return attachments.apply(states.of(seat), table.registration());
    }

    /** Before anything is changed for a table, throws if another process is at work on it. */
    void expectFree(TableName seat) throws SQLException {
        TableState state = states.of(seat);
        if (state.epoch() > 0
                && !state.phase().isAtRest()
                && checkedRuns.add(state.runId())
                && session.run().mustYieldTo(state.runId())) {
            throw new Claim.Lost(seat);
        }
    }

    /** Those of all its consumers. */
    List<Schedule.Entry> entriesOf(Captured table) {
        return entries.getOrDefault(table.name(), List.of());
    }

    private Optional<Schedule.Entry> entry(Captured table, TableName seat, String newName) {
        String name = attachment(table, seat).map(Attachment::consumer).orElse(newName);
        return entriesOf(table).stream()
                .filter(entry -> entry.consumer().equals(name))
                .findFirst();
    }

    /**
     * The consumer's entry for a table: as it is, if nothing can have been missed, and else begun anew.
     *
     * @param exists whether what it has delivered is still there
     * @param wantsOldChanges whether it begins with all that the shadow table has, rather than now
     */
    Schedule.Entry enter(Planned planned, TableName seat, String newName, boolean exists, boolean wantsOldChanges)
            throws SQLException {
        Captured table = planned.table();
        Optional<Attachment> attachment = attachment(table, seat);
        Schedule.Entry found = entry(table, seat, newName).orElse(null);
        boolean isIntact = attachment
                .filter(it -> session.targetWatch().hasChanged(planned, it))
                .isEmpty();
        if (found != null && found.gaps() == table.registration().gaps()) {
            // A cut-over enters the way back as in step, before its database has a row of its own.
            boolean agrees = attachment
                    .map(it -> it.agreesWith(found, planned.plan().specDigest(job.source())))
                    .orElse(found.checkpoint() == 0);
            if (found.stage() == Schedule.Stage.FOLLOWING ? exists && isIntact && agrees : agrees || !wantsOldChanges) {
                return found;
            }
        }
        boolean isNew = found == null
                && attachment.isEmpty()
                && !states.of(seat).phase().isUnfinished();
        ShadowTable shadow = new ShadowTable(job.source(), table);
        String beginning = shadow.positions().beginning();
        Schedule.Entry entry = Schedule.Entry.starting(
                table.registration(),
                attachment.map(Attachment::consumer).orElse(newName),
                isNew ? Schedule.Stage.COPYING : Schedule.Stage.COMPARING,
                wantsOldChanges ? beginning : shadow.now(),
                // It is too far from the attachment's to agree with it.
                found == null
                        ? 0
                        : Math.max(
                                        found.checkpoint(),
                                        attachment.map(Attachment::checkpoint).orElse(0L))
                                + 2,
                table.chosen().options().retain());
        job.source().transaction(connection -> {
            if (found == null) {
                schedule.add(connection, entry);
            } else {
                schedule.replace(connection, found.checkpoint(), entry);
            }
        });
        return entry;
    }

    /** Claims these seats for their tables, and gives the feeds. */
    List<Feed> take(List<Wanted> all, Dialect consumer) throws SQLException {
        Iterator<Claim> claims = claim(all.stream().map(Wanted::seat).toList()).iterator();
        List<Feed> feeds = new ArrayList<>();
        for (Wanted wanted : all) {
            Captured table = wanted.table().table();
            TableReport report = session.reportOf(table, wanted.seat());
            report.end(TableReport.Outcome.RUNNING);
            report.flag(Flag.NEW, 0);
            Optional<Attachment> stored = attachment(table, wanted.seat());
            Attachment attachment = new Attachment(
                    wanted.entry().consumer(),
                    stored.map(Attachment::checkpoint).orElse(0L),
                    wanted.table().plan().specDigest(job.source()),
                    Declarations.of(table.table().columns()),
                    stored.map(Attachment::target).orElse(null));
            feeds.add(new Feed(
                    new ShadowTable(job.source(), table),
                    new Keys(wanted.table(), job.source(), consumer, !session.writesTables()),
                    wanted.entry(),
                    claims.next(),
                    report,
                    session.newBreaker(),
                    attachment));
        }
        if (session.writesTables()) {
            session.targetWatch().watch(all, feeds, this);
        }
        session.adopt(feeds);
        return feeds;
    }

    private List<Claim> claim(List<TableName> seats) throws SQLException {
        if (seats.isEmpty()) {
            return List.of();
        }
        List<Claim> claims =
                Claim.take(session.run(), seats.stream().map(states::of).toList());
        job.target().transaction(connection -> Updates.together(connection, claims, claim -> claim.follow(connection)));
        return claims;
    }

    void loadRejects(Feed feed, Function<Reject, Optional<Key>> keyOf) throws SQLException {
        if (withRejects.contains(feed.claim.before().id())) {
            job.target().run(connection -> feed.rejects.load(connection, feed.claim, keyOf));
        }
    }

    /** Has both kinds of status show why a table has no feed. A copy that can go on later stays as it is. */
    void markFailed(Captured table, TableName seat, String newName, String cause) {
        Failures.closeQuietly(() -> {
            for (Schedule.Entry entry : entry(table, seat, newName).stream().toList()) {
                schedule.fail(entry, cause);
            }
            TableState state = states.of(seat);
            if (state.epoch() > 0 && !state.phase().isUnfinished()) {
                Claim claim = Claim.take(session.run(), List.of(state)).get(0);
                job.target().run(connection -> claim.fail(connection, cause));
            }
        });
    }

    /** Has only the source show it, since the target's table may belong to another source. */
    void markRefused(Captured table, String consumer, String cause) {
        String part = Target.partName(consumer, Share.of(table.chosen().spec()));
        Failures.closeQuietly(() -> {
            for (Schedule.Entry entry : entriesOf(table)) {
                if (entry.consumer().equals(consumer) || entry.consumer().equals(part)) {
                    schedule.fail(entry, cause);
                }
            }
        });
    }

    /** As {@link #markFailed}, for a table whose triggers are not in order, and of which there is no plan. */
    void markBroken(Registration table, String cause) throws SQLException {
        for (Schedule.Entry entry : entries.getOrDefault(table.table(), List.of())) {
            schedule.fail(entry, cause);
        }
        for (TableState state : states.all()) {
            if (attachments.apply(state, table).isPresent()
                    && !state.phase().isUnfinished()
                    && !(state.phase() == TableState.Phase.FAILED
                            && state.load().message().equals(cause))) {
                Claim claim = Claim.take(session.run(), List.of(state)).get(0);
                job.target().run(connection -> claim.fail(connection, cause));
            }
        }
    }
}
