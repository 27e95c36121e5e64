package io.drover.copy;

import io.drover.dialect.Database;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Reject;
import io.drover.model.StoredValues;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.Tally;
import io.drover.model.ValueType;
import io.drover.state.Ranges;
import io.drover.state.Rejects;
import io.drover.table.BatchReader;
import io.drover.table.RowShape;
import io.drover.transform.Field;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Before staged rows go into a table that keeps its constraints, rejects those that would break one which the
 * staging table could not check: a foreign key, or a unique key of the rows that are there.
 */
final class Sieve {
    private final TableLoad load;
    private final Database target;
    private final Syntax syntax;
    private final Table staging;

    Sieve(TableLoad load) {
        this.load = load;
        this.target = load.target();
        this.syntax = target.syntax();
        this.staging = load.staging();
    }

    void rejectDuplicates() throws SQLException {
        for (Index key : staging.indexes()) {
            reject(
                    key.columns(),
                    Orphans.exists(syntax, key.columns(), load.name(), key.columns()),
                    "is the key of a row that the table already has");
        }
    }

    /** A value that moves from row to row of a live source can be read twice. Both rows are then read again. */
    boolean rejectRepeats(Index key) throws SQLException {
        return reject(
                key.columns(),
                Orphans.repeats(syntax, key.columns(), staging.name()),
                "was read in several rows, which unique key " + key.name() + " forbids");
    }

    /** Returns whether it found any, since their own children may then be orphans. */
    boolean rejectOrphans(ForeignKey key, List<TableName> parents) throws SQLException {
        return staging.columnNames().containsAll(key.columns())
                && reject(
                        key.columns(),
                        Orphans.condition(syntax, key, parents),
                        "has no parent in " + key.parent().name() + ", which foreign key " + key.name() + " demands");
    }

    private boolean reject(List<String> names, String condition, String cause) throws SQLException {
        List<Column> columns = names.stream().map(staging::column).toList();
        RowShape byColumns = new RowShape(staging.columns(), columns, Reject.Form.NONE);
        String sql = "SELECT " + target.dialect().rows().selectList(staging.columns()) + " FROM "
                + syntax.quote(staging.name()) + " " + Orphans.ROW + " WHERE " + condition;
        long allowed = load.table().spec().maxRejects() - load.report().tally().rejected();
        List<Reject> rejects = new ArrayList<>();
        Set<String> deletes = new LinkedHashSet<>();
        try (BatchReader reader = new BatchReader(target, sql, staging.columns())) {
            BatchReader.Page page;
            do {
                page = reader.next();
                for (@Nullable Object[] row : page.rows()) {
                    @Nullable Object[] values = byColumns.keyOf(row);
                    rejects.add(
                            rejectOf(row, String.join(", ", names), StoredValues.show(columns, values) + " " + cause));
                    deletes.add(syntax.keyEquals(
                            columns,
                            Stream.of(values)
                                    .<Object>map(Objects::requireNonNull)
                                    .toList()));
                }
            } while (!page.last() && rejects.size() <= allowed);
        }
        if (!rejects.isEmpty()) {
            withdraw(
                    rejects.subList(0, (int) Math.min(rejects.size(), allowed + 1)),
                    rejects.size() <= allowed ? deletes : Set.of());
        }
        return !rejects.isEmpty();
    }

    /** With nothing to delete there are too many, and counting them fails the table. */
    private void withdraw(List<Reject> rejects, Set<String> conditions) throws SQLException {
        Tally change = Tally.withdrawn(rejects.size());
        target.transaction(connection -> {
            long deleted = 0;
            try (Statement statement = Sql.statement(connection)) {
                for (String condition : conditions) {
                    deleted += statement.executeUpdate(
                            "DELETE FROM " + syntax.quote(staging.name()) + " WHERE " + condition);
                }
            }
            if (!conditions.isEmpty() && deleted != rejects.size()) {
                throw new DroverException(
                        "In " + load.name() + ", " + rejects.get(0).cause()
                                + ", and such rows cannot be told from the others: mend them at the source.");
            }
            Rejects.add(connection, load.claim(), rejects);
            new Ranges(load.claim()).correct(connection, change);
        });
        load.count(change);
    }

    /** By the source's key if the row still has it, so that a retry sees what has been mended there. */
    private Reject rejectOf(@Nullable Object[] row, String column, String cause) {
        List<Column> key = load.table().shape().key();
        List<Field> fields = load.table().fields();
        List<@Nullable Object> values = new ArrayList<>();
        for (Column part : key) {
            IntStream.range(0, fields.size())
                    .filter(i -> fields.get(i).passes(part.name())
                            && keepsValues(part.type(), staging.columns().get(i).type()))
                    .findFirst()
                    .ifPresent(i -> values.add(row[i]));
        }
        return key.isEmpty() || values.size() < key.size()
                ? Reject.of(Reject.Form.TARGET_ROW, staging.columns(), row, column, cause)
                : Reject.of(Reject.Form.SOURCE_KEY, key, values.toArray(), column, cause);
    }

    private static boolean keepsValues(ValueType from, ValueType to) {
        return from.kind() == to.kind() && from.scale() <= to.scale() && from.fixed() == to.fixed();
    }
}
