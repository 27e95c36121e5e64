package io.drover.cdc;

import io.drover.apply.EventSink;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.model.Column;
import io.drover.model.ComparableForm;
import io.drover.model.DroverException;
import io.drover.model.Event;
import io.drover.model.Events;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.model.Special;
import io.drover.model.StoredValues;
import io.drover.model.Utf8;
import io.drover.state.Claim;
import io.drover.state.Memos;
import io.drover.state.SentKeys;
import io.drover.sync.Encoder;
import io.drover.sync.Spill;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a sink that cannot be read back, or not whole: it has each key that the sink holds, with a digest of its
 * rows.
 *
 * <p>The keys of a batch go into a memo before it is sent, and into the log after. So a send that breaks off leaves
 * its keys in the memo, and the next session logs them with {@link SinkMatch#UNKNOWN_DIGEST}.
 */
final class SentLog implements EventSink.ReadBack {
    private static final int ID_BYTES = 15;

    /** The one member of the memo that is no key. */
    private static final String SENT_AT = "sent_at";

    private static final ComparableForm.Ignoring NOTHING = new ComparableForm.Ignoring(false, false);

    private final Claim claim;
    private final Database home;
    private final SentKeys entries;
    private final Events shape;
    private final int[] keyPlaces;
    private final int[] digestedPlaces;
    private final List<Utf8> names;

    /** The key's columns, named by their number, so that an entry outlasts a change of their names. */
    private final List<Column> key;

    /** A digest of all that a key's id depends on, besides its values. */
    private final String keyForm;

    private final ThreadLocal<Encoder> encoders = ThreadLocal.withInitial(Encoder::new);

    private final AtomicLong lastSend;

    /** A digest leaves out the ignored columns. It keeps the time of its last send up to date. */
    SentLog(Claim claim, Events shape, Set<String> ignored, AtomicLong lastSend) {
        this.lastSend = lastSend;
        this.claim = claim;
        this.home = claim.run().database();
        this.entries = new SentKeys(claim);
        this.shape = shape;
        this.keyPlaces = shape.key().stream().mapToInt(shape.columns()::indexOf).toArray();
        this.digestedPlaces = IntStream.range(0, shape.columns().size())
                .filter(i -> !ignored.contains(shape.columns().get(i).name()))
                .toArray();
        this.names = shape.columns().stream().map(it -> Utf8.of(it.name())).toList();
        this.key = IntStream.range(0, keyPlaces.length)
                .mapToObj(i -> shape.key().get(i).withName(Integer.toString(i + 1)))
                .toList();
        this.keyForm = Names.digest(
                Json.write(key.stream()
                        .map(column ->
                                List.of(column.kind().name(), column.type().fixed()))
                        .toList()),
                32);
    }

    /** What an earlier session has left of a log: the form of its keys, and its last send's time and unfinished keys. */
    record Stored(String keyForm, long sentAt, Map<?, ?> unfinished) {

        private static Stored parse(String keyForm, String memo) {
            Map<?, ?> members = new HashMap<>((Map<?, ?>) Objects.requireNonNull(Json.read(memo)));
            long sentAt = members.remove(SENT_AT) instanceof Number time ? time.longValue() : 0;
            return new Stored(keyForm, sentAt, members);
        }

        /** By the id of each table's state. */
        static Map<String, Stored> readAll(Database home) throws SQLException {
            Map<String, Stored> all = new HashMap<>();
            Memos.readAll(home, SentKeys.MEMO).forEach((id, memo) -> all.put(id.get(0), parse(id.get(1), memo)));
            return all.isEmpty() || SentKeys.exists(home) ? all : Map.of();
        }
    }

    /** Begins an empty log, which counts only after {@link #complete}. */
    void begin() throws SQLException {
        try {
            SentKeys.createIfMissing(home);
        } catch (SQLException e) {
            home.rethrowIfTransient(e);
            throw new DroverException(
                    "The table drover_sent, by which it is reconciled, cannot be created in " + home.label() + " ("
                            + Failures.describe(e) + "): let the login create tables, name another connection as"
                            + " \"state\", or set \"reconcile: never\".",
                    e);
        }
        entries.clear();
    }

    /** Logs the keys that the sink still shows, which an earlier installation may have sent. */
    void addHeldBy(EventSink sink) throws SQLException {
        try (Spill spill = new Spill()) {
            Spill.Records held = spill.newList();
            Encoder encoder = new Encoder();
            sink.readBack(shape, Set.of(), (values, digest) -> {
                encoder.clear().putInt(digest.isPresent() ? 1 : 0);
                Arrays.stream(values).forEach(encoder::putRestorable);
                held.add(encoder.array(), 0, encoder.length());
            });
            List<SentKeys.Entry> changes = new ArrayList<>();
            for (Iterator<ByteBuffer> records = held.iterator(); records.hasNext(); ) {
                ByteBuffer record = records.next();
                int rows = record.getInt();
                @Nullable Object[] values = new Object[key.size()];
                Arrays.setAll(values, i -> Encoder.restore(record, key.get(i).kind()));
                changes.add(entry(values, rows, rows * SinkMatch.UNKNOWN_DIGEST));
                if (changes.size() == Lane.KEYS_PER_CHUNK || !records.hasNext()) {
                    home.transaction(connection -> apply(connection, changes));
                    changes.clear();
                }
            }
        }
    }

    /** Logs rows that the sink may have been sent while no log was kept. */
    void addUnknown(List<@Nullable Object[]> rows) throws SQLException {
        List<SentKeys.Entry> changes = rows.stream()
                .map(row -> entry(keyOf(row), 1, SinkMatch.UNKNOWN_DIGEST))
                .toList();
        home.transaction(connection -> apply(connection, changes));
    }

    void complete() throws SQLException {
        home.transaction(connection -> writeMemo(connection, lastSend.get(), Map.of()));
    }

    /** Goes on with an earlier session's log. */
    void resume(Stored stored) throws SQLException {
        boolean isReshaped = !stored.keyForm().equals(keyForm);
        if (isReshaped) {
            entries.forEach(this::renewIds);
        }
        lastSend.set(stored.sentAt());
        Map<?, ?> unfinished = stored.unfinished();
        if (isReshaped || !unfinished.isEmpty()) {
            home.transaction(connection -> {
                markUnknown(connection, unfinished);
                writeMemo(connection, lastSend.get(), Map.of());
            });
        }
    }

    /** An entry that is no value of the new key cannot be deleted at the sink either, and is dropped. */
    private void renewIds(List<SentKeys.Entry> page) throws SQLException {
        Map<String, SentKeys.Entry> changed = new TreeMap<>();
        for (SentKeys.Entry old : page) {
            SentKeys.Entry renewed = unknown(old.key(), old.rows());
            if (renewed == null || !renewed.id().equals(old.id())) {
                changed.putIfAbsent(old.id(), new SentKeys.Entry(old.id(), old.key(), 0, 0));
                if (renewed != null) {
                    changed.put(renewed.id(), renewed);
                }
            }
        }
        home.transaction(connection -> entries.put(connection, changed.values()));
    }

    /** Each key's text tells whether the send had a row for it, and not only a delete. */
    private void markUnknown(Connection connection, Map<?, ?> keys) throws SQLException {
        Map<String, SentKeys.Entry> doubtful = new TreeMap<>();
        keys.forEach((text, hadRow) -> {
            SentKeys.Entry entry = unknown((String) text, Boolean.TRUE.equals(hadRow) ? 1 : 0);
            if (entry != null) {
                doubtful.merge(entry.id(), entry, (one, other) -> one.rows() > 0 ? one : other);
            }
        });
        entries.find(connection, doubtful.keySet())
                .forEach((id, held) ->
                        doubtful.put(id, new SentKeys.Entry(id, held.key(), held.rows(), SinkMatch.UNKNOWN_DIGEST)));
        entries.put(connection, doubtful.values());
    }

    private SentKeys.@Nullable Entry unknown(String keyText, long rows) {
        try {
            return entry(StoredValues.read(key, keyText), rows, SinkMatch.UNKNOWN_DIGEST);
        } catch (IllegalArgumentException ofAnotherKey) {
            return null;
        }
    }

    /** Sends the events, and logs those that the sink takes. */
    List<EventSink.Refusal> send(EventSink sink, Events events) throws SQLException {
        List<SentKeys.Entry> changes = new ArrayList<>();
        Map<String, Boolean> unfinished = new HashMap<>();
        for (Event event : events.list()) {
            boolean hasRow = event.type() != Event.Type.DELETE;
            SentKeys.Entry change = entry(keyOf(event.row()), hasRow ? 1 : 0, hasRow ? digestOf(event.row()) : 0);
            changes.add(change);
            unfinished.merge(change.key(), hasRow, Boolean::logicalOr);
        }
        long now = Math.max(lastSend.get() + 1, System.currentTimeMillis());
        home.transaction(connection -> writeMemo(connection, now, unfinished));
        lastSend.set(now);
        List<EventSink.Refusal> refusals = sink.send(events);
        refusals.stream()
                .map(EventSink.Refusal::position)
                .sorted((one, other) -> other - one)
                .forEach(position -> changes.remove(position.intValue()));
        home.transaction(connection -> {
            apply(connection, changes);
            writeMemo(connection, lastSend.get(), Map.of());
        });
        return refusals;
    }

    private void writeMemo(Connection connection, long sentAt, Map<String, Boolean> unfinished) throws SQLException {
        Map<String, Object> members = new HashMap<>(unfinished);
        members.put(SENT_AT, sentAt);
        Memos.write(connection, claim, SentKeys.MEMO, keyForm, Json.write(members));
    }

    /** A change replaces its key's entry. Where rows can share a key, it adds to it, unless it is a delete. */
    private void apply(Connection connection, List<SentKeys.Entry> changes) throws SQLException {
        Map<String, SentKeys.Entry> latest = new TreeMap<>();
        if (!shape.unique()) {
            latest.putAll(entries.find(
                    connection,
                    changes.stream().map(SentKeys.Entry::id).distinct().toList()));
        }
        for (SentKeys.Entry change : changes) {
            latest.merge(change.id(), change, (old, it) -> shape.unique() || it.rows() == 0 ? it : sum(old, it));
        }
        entries.put(connection, latest.values());
    }

    private static SentKeys.Entry sum(SentKeys.Entry one, SentKeys.Entry other) {
        boolean isUnknown = one.digest() == SinkMatch.UNKNOWN_DIGEST || other.digest() == SinkMatch.UNKNOWN_DIGEST;
        return new SentKeys.Entry(
                one.id(),
                one.key(),
                one.rows() + other.rows(),
                isUnknown ? SinkMatch.UNKNOWN_DIGEST : one.digest() + other.digest());
    }

    /** As {@link EventSink#readBack}. A key's first row has the digest of them all. */
    void readBack(BiConsumer<@Nullable Object[], OptionalLong> consumer) throws SQLException {
        entries.forEach(page -> {
            for (SentKeys.Entry entry : page) {
                @Nullable Object[] values = StoredValues.read(key, entry.key());
                long rows = Special.areWritable(Arrays.asList(values)) ? entry.rows() : 0;
                for (long row = 0; row < (shape.unique() ? Math.min(1, rows) : rows); row++) {
                    consumer.accept(values, OptionalLong.of(row == 0 ? entry.digest() : 0));
                }
            }
        });
    }

    @Override
    public boolean isComplete() {
        return true;
    }

    @Override
    public OptionalLong digest(@Nullable Object[] row) {
        return OptionalLong.of(digestOf(row));
    }

    /** The sum of each column's hash, so that the order of columns does not count. */
    private long digestOf(@Nullable Object[] row) {
        Encoder encoder = encoders.get();
        long digest = 0;
        for (int place : digestedPlaces) {
            encoder.clear().putComparable(names.get(place), NOTHING);
            encoder.putComparable(row[place], ignoring(shape.columns().get(place)));
            digest += MurmurHash3.hash128x64(encoder.array(), 0, encoder.length(), 0)[0];
        }
        // Without this, rows that share a key and exchange a value would keep their sum.
        encoder.clear().putLong(digest);
        return MurmurHash3.hash128x64(encoder.array(), 0, encoder.length(), 0)[0];
    }

    private static ComparableForm.Ignoring ignoring(Column column) {
        return column.type().fixed() ? new ComparableForm.Ignoring(true, false) : NOTHING;
    }

    private @Nullable Object[] keyOf(@Nullable Object[] row) {
        @Nullable Object[] values = new Object[keyPlaces.length];
        Arrays.setAll(values, i -> row[keyPlaces[i]]);
        return values;
    }

    /** A short key is its own id, so that neighbouring integers are neighbours in the index. */
    private SentKeys.Entry entry(@Nullable Object[] values, long rows, long digest) {
        Encoder encoder = encoders.get().clear();
        for (int i = 0; i < values.length; i++) {
            encoder.putComparable(values[i], ignoring(key.get(i)));
        }
        String hex = HexFormat.of().formatHex(encoder.array(), 0, encoder.length());
        String id = encoder.length() <= ID_BYTES ? "k" + hex : "h" + Names.digest(hex, 2 * ID_BYTES);
        return new SentKeys.Entry(id, StoredValues.write(key, values), rows, digest);
    }
}
