package io.drover.sync;

import io.drover.apply.TableReport;
import io.drover.model.Batch;
import io.drover.model.Change;
import io.drover.model.Flag;
import io.drover.model.Op;
import io.drover.model.Tally;
import io.drover.table.Checkpoint;
import io.drover.table.Delivery;
import io.drover.table.Destination;
import io.drover.table.Receipt;
import io.drover.table.RowShape;
import io.drover.table.Sink;
import io.drover.transform.ValueFitter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row that was found to differ on a second look.
 *
 * @param read the row as it was given: the target's if a comparison found it DELETED, and else the source's
 * @param change what would bring it in step; its position is the row's among those flagged together
 * @param columns the positions at which the stored row differs, if the change is an update and they were compared
 * @param detail the columns that differ, with both values, if it is CHANGED
 * @param changed what limits of the target engine did to its values
 */
public record Difference(
        Flag flag,
        Read read,
        Change change,
        List<Integer> columns,
        Supplier<String> detail,
        ValueFitter.Changes changed) {

    /** A row's values. */
    @FunctionalInterface
    public interface Read {
        @Nullable
        Object[] row();
    }

    /** Of a whole row. */
    public static Difference of(Flag flag, @Nullable Object[] row, Change change, ValueFitter.Changes changed) {
        return new Difference(flag, () -> row, change, List.of(), () -> "", changed);
    }

    /** The same, at another position. */
    public Difference at(int position) {
        return position == change.position()
                ? this
                : new Difference(
                        flag, read, new Change(position, change.op(), change.values()), columns, detail, changed);
    }

    /** The delivery of differences whose positions are theirs in the list. */
    public static Delivery delivery(
            List<Difference> differences, RowShape shape, Destination to, Sink sink, Checkpoint checkpoint) {
        Batch batch = new Batch(
                to.name(),
                to.table().columns(),
                differences.stream().map(Difference::change).toList());
        List<@Nullable Object[]> rows =
                differences.stream().map(difference -> difference.read().row()).toList();
        return new Delivery(shape, rows, delivery -> batch, sink, checkpoint);
    }

    public static List<Difference> written(List<Difference> differences, Receipt receipt) {
        return differences.stream()
                .filter(difference -> receipt.written().test(difference.change().position()))
                .toList();
    }

    /** By how many rows writing these grows the table. */
    public static long growth(List<Difference> written, Destination to) {
        long growth = 0;
        for (Difference difference : written) {
            Op op = difference.change().op();
            growth +=
                    op == Op.INSERT ? 1 : op == Op.DELETE && to.keying().live().isEmpty() ? -1 : 0;
        }
        return growth;
    }

    /** Counts these as written, and returns what it has added to the tally. */
    public static Tally count(List<Difference> written, long skipped, TableReport report) {
        long truncated = 0;
        long emptied = 0;
        Map<Flag, long[]> flags = new EnumMap<>(Flag.class);
        for (Difference difference : written) {
            flags.computeIfAbsent(difference.flag(), flag -> new long[1])[0]++;
            truncated += difference.changed().truncated();
            emptied += difference.changed().emptied();
        }
        flags.forEach((flag, rows) -> report.flag(flag, rows[0]));
        Tally tally = new Tally(0, written.size(), 0, skipped, truncated, emptied);
        report.add(tally);
        return tally;
    }
}
