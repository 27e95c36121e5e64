package io.drover.copy;

import io.drover.dialect.Clause;
import io.drover.dialect.Database;
import io.drover.dialect.KeyBounds;
import io.drover.dialect.RowSource;
import io.drover.dialect.Sql;
import io.drover.model.Column;
import io.drover.model.Kind;
import io.drover.model.StoredValues;
import io.drover.model.Table;
import io.drover.model.Values;
import io.drover.state.RangeCounts;
import io.drover.state.Ranges;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Deletes whole ranges from a staging table, so that they can be loaded again. The target must find the rows by the
 * source's bounds, which it can only for keys of whole numbers that arrive unchanged: those sort alike everywhere.
 */
final class RangeEraser {
    private final TableLoad load;
    private final Database target;
    private final List<Column> sourceKey;
    private final KeyBounds bounds;

    private RangeEraser(TableLoad load, Table staging, List<Column> key) {
        this.load = load;
        this.target = load.target();
        this.sourceKey = load.table().shape().key();
        RowSource rows = new RowSource(staging, target.syntax().quote(staging.name()), List.of());
        this.bounds = new KeyBounds(target.dialect().rows(), rows, key);
    }

    /** Empty for any other key, and for one that the staging table has no index on. */
    static Optional<RangeEraser> of(TableLoad load) {
        Table staging = load.staging();
        List<Column> sourceKey = load.table().shape().key();
        List<Column> key = sourceKey.stream()
                .filter(RangeEraser::isWholeNumber)
                .flatMap(column -> load.table().fields().stream()
                        .filter(field -> field.passes(column.name()))
                        .limit(1))
                .map(field -> staging.column(field.name()))
                .filter(RangeEraser::isWholeNumber)
                .toList();
        List<String> names = key.stream().map(Column::name).toList();
        boolean isIndexed = staging.indexes().stream()
                .filter(index -> index.isPrimary() || !load.plan().strategy().renames())
                .anyMatch(index -> Collections.indexOfSubList(index.columns(), names) == 0);
        return KeyRanges.isRanged(load.table(), load.source()) && key.size() == sourceKey.size() && isIndexed
                ? Optional.of(new RangeEraser(load, staging, key))
                : Optional.empty();
    }

    private static boolean isWholeNumber(Column column) {
        return column.kind() == Kind.INTEGER
                || (column.kind() == Kind.DECIMAL && column.type().scale() == 0);
    }

    /**
     * Deletes each range's rows and resets its checkpoint, in one transaction.
     *
     * @return false if the table must start again instead
     */
    boolean erase(List<Ranges.Range> ranges, Consumer<Ranges.Range> erased) throws SQLException {
        try (Connection connection = target.session()) {
            Map<Long, RangeCounts> counts = RangeCounts.read(connection, load.claim());
            // Rejects are not stored by range, and corrections belong to none.
            if (counts.keySet().stream().anyMatch(number -> number < 0)
                    || ranges.stream().anyMatch(range -> countsOf(range, counts).rejected() > 0)) {
                return false;
            }
            for (Ranges.Range range : ranges) {
                Sql.transaction(connection, it -> erase(it, range, countsOf(range, counts)));
                erased.accept(range);
            }
            return true;
        } catch (IllegalArgumentException boundDoesNotFit) {
            return false;
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            return false;
        }
    }

    private static RangeCounts countsOf(Ranges.Range range, Map<Long, RangeCounts> counts) {
        return Objects.requireNonNull(counts.get(range.number()));
    }

    private void erase(Connection connection, Ranges.Range range, RangeCounts counts) throws SQLException {
        RangeCounts.reset(connection, load.claim(), range);
        Clause rows = bounds.source().fromWhere(bounds.between(atTarget(range.after()), atTarget(range.last())));
        if (Sql.update(connection, rows.wrap(rest -> "DELETE" + rest)) != counts.written()) {
            throw new SQLException("A route has changed the keys of the range");
        }
    }

    private List<Object> atTarget(String bound) {
        List<Object> values = bound.isEmpty() ? List.of() : StoredValues.readKey(sourceKey, bound);
        return IntStream.range(0, values.size())
                .mapToObj(i -> Values.parse(bounds.key().get(i).kind(), Values.format(values.get(i))))
                .toList();
    }
}
