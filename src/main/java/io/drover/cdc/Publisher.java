package io.drover.cdc;

import io.drover.apply.EventSink;
import io.drover.dialect.Dialect;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Event;
import io.drover.model.Events;
import io.drover.model.Flag;
import io.drover.model.Lists;
import io.drover.model.Special;
import io.drover.model.Tally;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import io.drover.state.Schedule;
import io.drover.state.SentKeys;
import io.drover.state.ServerClock;
import io.drover.table.BatchReader;
import io.drover.transform.Field;
import io.drover.transform.RowMapper;
import io.drover.transform.ValueFitter;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps one table's events as its job says, and sends them to its sink. */
final class Publisher {

    /** A sink, and what it is told of the table. */
    record Outlet(EventSink sink, Events.Origin origin) {}

    /** A source row's key, and the row as it would be sent; or null if it cannot be sent. */
    @SuppressWarnings("ArrayRecordComponent")
    record SourceRow(@Nullable Object[] key, @Nullable Object @Nullable [] mapped) {}

    /** Takes some rows. */
    interface SourceAction {
        void on(List<SourceRow> page) throws SQLException;
    }

    private final Feed feed;
    private final ServerClock clock;
    private final EventSink sink;
    private final RowMapper mapper;
    private final Events shape;
    private final int[] key;
    private final EventSequence sequence;

    /** The columns that tell of the sending, and so are not compared. */
    private final Set<String> stamps;

    private @Nullable SentLog log;
    private Consumer<Event> listener = event -> {};

    Publisher(Feed feed, Planned table, Outlet outlet, ServerClock clock) {
        this.feed = feed;
        this.clock = clock;
        TablePlan plan = table.plan();
        this.sink = outlet.sink();
        Dialect dialect = feed.shadow.source().dialect();
        this.mapper = plan.mapper(dialect, dialect, clock::now);
        this.key = table.key().stream().mapToInt(plan.fields()::indexOf).toArray();
        List<Column> columns = plan.writtenColumns(dialect);
        this.shape = new Events(
                outlet.origin(),
                columns,
                IntStream.of(key).mapToObj(columns::get).toList(),
                !table.repeats(),
                List.of(),
                0);
        this.sequence = new EventSequence(feed.claim, feed.shadow.source());
        this.stamps = plan.fields().stream()
                .filter(field -> field.role().isBookkeeping())
                .map(Field::name)
                .collect(Collectors.toSet());
    }

    /**
     * Takes up the log that an earlier session has left, or begins one, or removes one that is no longer kept. It comes
     * before all else. A topic that is being followed is not asked, so that an idle job needs no broker.
     */
    void openLog(SentLog.@Nullable Stored stored, SentLogOrigin origin, AtomicLong lastSend) throws SQLException {
        boolean staysAsItIs = sink.canReadBack() && feed.stage() == Schedule.Stage.FOLLOWING;
        if (!reconciles() || !(staysAsItIs ? stored != null : needsLog())) {
            if (stored != null) {
                new SentKeys(feed.claim).clear();
            }
            lastSend.set(0);
            return;
        }
        SentLog opened = new SentLog(feed.claim, shape, stamps, lastSend);
        if (stored != null) {
            origin.check(feed, stored.sentAt() < lastSend.get());
            opened.resume(stored);
        } else {
            begin(opened, origin);
        }
        log = opened;
    }

    private void begin(SentLog empty, SentLogOrigin origin) throws SQLException {
        boolean isAfterGap =
                !sink.canReadBack() && feed.stage() == Schedule.Stage.COMPARING && !origin.wasUninstalled(feed);
        empty.begin();
        if (sink.canReadBack()) {
            empty.addHeldBy(sink);
        }
        if (feed.stage() != Schedule.Stage.COPYING || feed.claim.before().epoch() > 0) {
            readSource(page -> empty.addUnknown(page.stream()
                    .<@Nullable Object[]>map(SourceRow::mapped)
                    .filter(Objects::nonNull)
                    .toList()));
        }
        origin.begin(feed, isAfterGap);
        empty.complete();
    }

    boolean reconciles() {
        return feed.table().chosen().options().reconcile() != null;
    }

    private boolean needsLog() {
        return reconciles() && (!sink.canReadBack() || sink.dropsRecords(shape));
    }

    /** Whether a topic's settings have changed so that it needs a log, or needs its log no longer. */
    boolean hasOutdatedLog() {
        return needsLog() != (log != null);
    }

    /** Whether it is a topic that is compared through a log. */
    boolean logsTopic() {
        return log != null && sink.canReadBack();
    }

    /** Whether it is the sink itself that is read back. */
    boolean showsItsRows() {
        return log == null && sink.canReadBack();
    }

    /** Whether it has {@link #readSink}. */
    boolean canReadSink() {
        return log != null || showsItsRows();
    }

    /** Adds the sink's records to the match. It may run beside {@link #send}. */
    EventSink.ReadBack readSink(SinkMatch match, Runnable checkpoint) throws SQLException {
        BiConsumer<@Nullable Object[], OptionalLong> consumer = (values, digest) -> {
            checkpoint.run();
            match.addOfSink(values, digest);
        };
        if (log == null) {
            return sink.readBack(shape, stamps, consumer);
        }
        log.readBack(consumer);
        return log;
    }

    /** Gives the rows that the sink should have. It may run beside {@link #send}. */
    void readSource(SourceAction action) throws SQLException {
        @Nullable Object[] template = mapper.template(Flag.NEW);
        try (BatchReader reader = feed.keys.side().openAll()) {
            for (List<@Nullable Object[]> rows = reader.next().rows();
                    !rows.isEmpty();
                    rows = reader.next().rows()) {
                mapper.prepare(rows);
                List<SourceRow> page = new ArrayList<>(rows.size());
                for (@Nullable Object[] row : rows) {
                    @Nullable Object[] mapped = template.clone();
                    RowMapper.Fault fault = mapper.fill(mapped, row, new ValueFitter.Changes());
                    @Nullable Object[] values = feed.keys.valuesOf(row);
                    if ((fault == null || !fault.isSkip()) && Special.areWritable(Arrays.asList(values))) {
                        page.add(new SourceRow(values, fault == null ? mapped : null));
                    }
                }
                action.on(page);
            }
        }
    }

    /** As {@link EventSink#forEachKey}. */
    void forEachKey(Consumer<@Nullable Object[]> consumer) {
        sink.forEachKey(shape, consumer);
    }

    /** The listener gets each event that the sink has taken, in the sink's terms. */
    void onSent(Consumer<Event> newListener) {
        listener = newListener;
    }

    /** Of an event in the sink's terms. */
    Key keyOf(Event sent) {
        @Nullable Object[] values = new Object[key.length];
        Arrays.setAll(values, i -> sent.row()[key[i]]);
        return feed.keys.ofSink(values);
    }

    /** Deletes these keys, without a look at the source. */
    void delete(List<Key> all) throws SQLException {
        for (List<Key> keys : Lists.inParts(all, Lane.KEYS_PER_CHUNK)) {
            Instant now = clock.now().toInstant();
            @Nullable Object[] template = mapper.template(Flag.NEW);
            List<Event> known = new ArrayList<>();
            List<Event> orphans = new ArrayList<>();
            for (Key it : keys) {
                if (it.operation == Key.ORPHAN) {
                    @Nullable Object[] row = template.clone();
                    IntStream.range(0, key.length).forEach(i -> row[key[i]] = it.values[i]);
                    orphans.add(new Event(Event.Type.DELETE, row, null, now));
                } else {
                    known.add(new Event(Event.Type.DELETE, feed.keys.rowOf(it), null, now));
                }
            }
            if (!known.isEmpty()) {
                send(known);
            }
            for (EventSink.Refusal refusal : deliver(orphans, List.of())) {
                throw new DroverException("A key that the source lacks cannot be deleted: " + refusal.cause() + ".");
            }
        }
    }

    /** Sends events whose rows are in the source's terms, and rejects those that cannot go. */
    void send(List<Event> events) throws SQLException {
        List<Event> sources = new ArrayList<>(events.size());
        List<Event> mapped = new ArrayList<>(events.size());
        @Nullable Object[] template = mapper.template(Flag.NEW);
        mapper.prepare(events.stream()
                .<@Nullable Object[]>flatMap(event -> Stream.of(event.before(), event.after()))
                .filter(Objects::nonNull)
                .toList());
        for (Event event : events) {
            Event result = map(event, template);
            if (result != null) {
                sources.add(event);
                mapped.add(result);
            }
        }
        for (EventSink.Refusal refusal : deliver(mapped, sources)) {
            feed.rejects.add(sources.get(refusal.position()).row(), refusal.column(), refusal.cause());
        }
    }

    /** Sends events in the sink's terms. The sources are the same events in the source's, where those are known. */
    private List<EventSink.Refusal> deliver(List<Event> mapped, List<Event> sources) throws SQLException {
        if (mapped.isEmpty()) {
            return List.of();
        }
        long first = sequence.take(mapped.size());
        Events events = new Events(shape.origin(), shape.columns(), shape.key(), shape.unique(), mapped, first);
        List<EventSink.Refusal> refusals;
        try {
            refusals = log == null ? sink.send(events) : log.send(sink, events);
        } finally {
            // A send that fails may have delivered some.
            expectStillOwner(sources);
        }
        Set<Integer> refused =
                refusals.stream().map(EventSink.Refusal::position).collect(Collectors.toSet());
        List<Event> taken = IntStream.range(0, mapped.size())
                .filter(i -> !refused.contains(i))
                .mapToObj(mapped::get)
                .toList();
        taken.forEach(listener);
        count(taken);
        return refusals;
    }

    private @Nullable Event map(Event event, @Nullable Object[] template) {
        @Nullable Object[] after = null;
        if (event.after() != null) {
            after = template.clone();
            RowMapper.Fault fault = mapper.fill(after, event.row(), new ValueFitter.Changes());
            if (fault != null && fault.isSkip()) {
                // A row that is now left out may have been sent before.
                return event.type() == Event.Type.UPDATE
                        ? map(new Event(Event.Type.DELETE, event.row(), null, event.time()), template)
                        : null;
            } else if (fault != null) {
                feed.rejects.add(event.row(), fault.column(), fault.cause());
                return null;
            }
        }
        @Nullable Object[] known = event.before();
        @Nullable Object[] before = known == null ? null : template.clone();
        if (known != null && before != null && mapper.fill(before, known, new ValueFitter.Changes()) != null) {
            // What does not fit was never sent, and a delete needs no more than its key.
            before = after == null ? new Object[template.length] : null;
            if (before != null && !mapper.fillOnly(key, before, known)) {
                return null;
            }
        }
        return new Event(event.type(), before, after, event.time());
    }

    /**
     * A sink cannot refuse a process that was frozen and replaced. So one that cannot tell that it is still the owner
     * has the keys sent again.
     */
    private void expectStillOwner(List<Event> sent) throws SQLException {
        try {
            feed.claim.run().database().run(feed.claim::confirm);
        } catch (Claim.Lost | SQLException e) {
            feed.shadow.hint(
                    feed.keys.columns(),
                    sent.stream()
                            .<@Nullable Object[]>map(event -> feed.keys.valuesOf(event.row()))
                            .toList());
            throw e;
        }
    }

    private void count(List<Event> sent) {
        Map<Event.Type, Long> counts = sent.stream().collect(Collectors.groupingBy(Event::type, Collectors.counting()));
        counts.forEach((type, count) -> feed.report.flag(
                type == Event.Type.DELETE ? Flag.DELETED : type == Event.Type.UPDATE ? Flag.CHANGED : Flag.NEW, count));
        Tally tally = new Tally(0, sent.size(), 0, 0, 0, 0);
        feed.report.add(tally);
        feed.count(tally);
    }
}
