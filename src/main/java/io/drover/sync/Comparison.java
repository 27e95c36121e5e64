package io.drover.sync;

import io.drover.apply.TableReport;
import io.drover.model.Column;
import io.drover.model.Flag;
import io.drover.model.Reject;
import io.drover.model.Special;
import io.drover.model.StoredValues;
import io.drover.table.BatchReader;
import io.drover.table.RowShape;
import io.drover.transform.RowMapper;
import io.drover.transform.ValueFitter;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys at which a table's two sides may differ. They are only suspects, since either side may be written
 * while it is read: {@link Recheck} has the last word.
 */
final class Comparison implements Search.Reader {
    private static final int COLUMNS_SHOWN_FOR_NO_KEY = 3;

    private final Pairing pairing;
    private final boolean keysRepeat;
    private final Search search;
    private final Fingerprints fingerprints;
    private final Rejections rejections;
    private final TableReport report;
    private final List<RowBuffer> buffers = new CopyOnWriteArrayList<>();
    private final LongAdder leftOut = new LongAdder();
    private final LongAdder changed = new LongAdder();

    /** Source rows that the target lacks, or has with other values. */
    final Spill.Records toWrite;

    /** Target rows that the source lacks. */
    final Spill.Records toDelete;

    Comparison(Pairing pairing, Search search, Spill spill, int seed, Rejections rejections, TableReport report) {
        this.pairing = pairing;
        this.keysRepeat = pairing.destination().keying().repeats();
        this.search = search;
        this.fingerprints = new Fingerprints(pairing, spill, seed);
        this.rejections = rejections;
        this.report = report;
        this.toWrite = spill.newList();
        this.toDelete = spill.newList();
    }

    Search search() {
        return search;
    }

    /** What a fingerprint keeps of a side's row: its key, or enough to show a row that has none. */
    List<Column> keptOf(Side side) {
        return pairing.hasKey()
                ? side.key()
                : side.columns()
                        .subList(
                                0,
                                Math.min(
                                        COLUMNS_SHOWN_FOR_NO_KEY, side.columns().size()));
    }

    @Override
    public void skipped(long rows) {
        report.compared(rows);
    }

    @Override
    public BatchReader.RowConsumer rowsOf(Side side, ToIntFunction<@Nullable Object[]> bucketOf) {
        Fingerprints.Collector collector = fingerprints
        .new Collector(keptOf(side).stream().mapToInt(side.columns()::indexOf).toArray());
        int[] key = side.keyPositions();
        if (side.equals(pairing.target())) {
            return row -> {
                if (isFindable(side, key, row, bucketOf)) {
                    collector.add(Fingerprint.Origin.TARGET, bucketOf.applyAsInt(row), row, row);
                }
            };
        }
        @Nullable Object[] values = pairing.mapper().template(Flag.NEW);
        ValueFitter.Changes uncounted = ValueFitter.Changes.ofComparison();
        return inBatches(row -> {
            skipped(1);
            if (isFindable(side, key, row, bucketOf)) {
                RowMapper.Fault fault = pairing.mapper().fill(values, row, uncounted);
                if (fault != null && fault.isSkip()) {
                    leftOut.increment();
                    return;
                } else if (fault == null && !keysRepeat && !pairing.hasWholeKey(values)) {
                    fault = new RowMapper.Fault(names(pairing.target().key()), "the key becomes NULL at the target");
                }
                if (fault != null) {
                    reject(side, row, bucketOf.applyAsInt(row), fault.column(), fault.cause());
                }
                collector.add(
                        fault == null ? Fingerprint.Origin.SOURCE : Fingerprint.Origin.MISFIT,
                        bucketOf.applyAsInt(row),
                        row,
                        values);
            }
        });
    }

    /** Holds rows back until the job's route can have many at once. The last of them go before the matching. */
    private BatchReader.RowConsumer inBatches(Consumer<@Nullable Object[]> consumer) {
        if (!pairing.mapper().worksInBatches()) {
            return consumer::accept;
        }
        RowBuffer buffer = new RowBuffer(rows -> {
            pairing.mapper().prepare(rows);
            rows.forEach(consumer);
        });
        buffers.add(buffer);
        return buffer::add;
    }

    /** How many source rows the job's script or route has left out. They count as absent. */
    long leftOut() {
        return leftOut.sum();
    }

    /** Rejects a row that no lookup would find again. */
    private boolean isFindable(
            Side side, int[] key, @Nullable Object[] row, ToIntFunction<@Nullable Object[]> bucketOf) {
        for (int position : key) {
            Object value = row[position];
            if ((value == null && !keysRepeat) || (value instanceof Special special && !special.writable())) {
                String fault = value instanceof Special special ? special.reason() : "NULL";
                reject(
                        side,
                        row,
                        bucketOf.applyAsInt(row),
                        side.columns().get(position).name(),
                        "the key is " + fault + " at the " + nameOf(side));
                return false;
            }
        }
        return true;
    }

    private static boolean hasNull(int[] positions, @Nullable Object[] values) {
        for (int position : positions) {
            if (values[position] == null) {
                return true;
            }
        }
        return false;
    }

    private void reject(Side side, @Nullable Object[] row, int bucket, String column, String cause) {
        search.spoil(bucket);
        boolean named = pairing.hasKey() && !hasNull(side.keyPositions(), row);
        Reject.Form form = side.equals(pairing.source()) ? Reject.Form.SOURCE_KEY : Reject.Form.TARGET_KEY;
        rejections.add(
                named
                        ? new RowShape(side.columns(), side.key(), form).reject(row, column, cause)
                        : Reject.of(
                                Reject.Form.NONE,
                                side.columns(),
                                Arrays.copyOf(row, side.columns().size()),
                                column,
                                cause));
    }

    /** Sorts out the fetched rows, once all are in. Those of a table without a key go to the consumer instead. */
    void match(Consumer<Fingerprints.Meeting> unequalRows) {
        buffers.forEach(RowBuffer::flush);
        fingerprints.match(meeting -> {
            Fingerprint source = meeting.source;
            Fingerprint target = meeting.target;
            if (!pairing.hasKey()) {
                if (meeting.sources != meeting.targets
                        && (source == null || source.origin() != Fingerprint.Origin.MISFIT)) {
                    unequalRows.accept(meeting);
                }
            } else if (!isInStep(meeting)
                    || Objects.requireNonNull(source).bucket()
                            != Objects.requireNonNull(target).bucket()) {
                Stream.of(source, target).filter(Objects::nonNull).forEach(row -> search.spoil(row.bucket()));
                suspect(meeting);
            }
        });
    }

    private boolean isInStep(Fingerprints.Meeting meeting) {
        return meeting.source != null
                && meeting.target != null
                && (keysRepeat
                        ? meeting.sources == meeting.targets && meeting.balance == 0
                        : meeting.sources + meeting.targets == 2
                                && meeting.source.rowHash().equals(meeting.target.rowHash()));
    }

    /** A key that several rows have goes to the recheck too, which reports it unless a moving row was read twice. */
    private void suspect(Fingerprints.Meeting meeting) {
        if (meeting.source == null) {
            if (!pairing.plan().spec().keepsExtraRows()) {
                toDelete.add(Objects.requireNonNull(meeting.target).bytes());
            }
        } else if ((keysRepeat || meeting.source.origin() == Fingerprint.Origin.SOURCE) && !isInStep(meeting)) {
            toWrite.add(meeting.source.bytes());
            changed.add(meeting.targets);
        }
    }

    /** How many of the target's rows would be changed. */
    long changed() {
        return changed.sum();
    }

    /** Suspects a source row that an earlier run rejected, which a watermark would not bring up again. */
    void suspectAgain(Reject reject) throws SQLException {
        Side source = pairing.source();
        List<Object> key = StoredValues.readKey(source.key(), reject.data());
        if (Special.areWritable(key)) {
            source.scan(source.withKeys(List.of(key)), rowsOf(source, row -> 0));
        }
    }

    private String nameOf(Side side) {
        return side.equals(pairing.source()) ? "source" : "target";
    }

    static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }
}
