package io.drover.apply;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.TableName;
import io.drover.plan.TablePlan;
import io.drover.transform.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sets a table's identity counters: on from the source's, or past the last row if that is further. Never back. */
public final class Counters {
    private final Database target;
    private final TablePlan plan;
    private final TableReport report;

    public Counters(Database target, TablePlan plan, TableReport report) {
        this.target = target;
        this.plan = plan;
        this.report = report;
    }

    /** For the rows in the given table, which is the target or its staging table. A new table's counters are staging's. */
    public void advance(Connection connection, TableName rows) throws SQLException {
        for (Field field : plan.fields()) {
            Column column = plan.target().column(field.name());
            Counter counter = column.identity();
            if (counter != null) {
                List<Long> floors = floors(connection, rows, field, counter);
                if (!plan.keepsDefinition() || floors.stream().anyMatch(counter::isBehind)) {
                    long next = counter.restartFor(floors);
                    restart(connection, plan.keepsDefinition() ? plan.name() : rows, column, next);
                }
            }
        }
    }

    /** The numbers before which the counter may give none. */
    private List<Long> floors(Connection connection, TableName rows, Field field, Counter counter) throws SQLException {
        boolean ascending = counter.increment() > 0;
        List<Long> floors = new ArrayList<>();
        Optional.ofNullable(field.source()).map(Column::identity).ifPresent(from -> floors.add(from.next()));
        Syntax syntax = target.syntax();
        Row last = Sql.one(
                connection,
                "SELECT " + (ascending ? "MAX(" : "MIN(") + syntax.quote(field.name()) + ") AS last_id FROM "
                        + syntax.quote(rows));
        last.optional("last_id").ifPresent(id -> floors.add(last.number("last_id") + counter.increment()));
        return floors;
    }

    private void restart(Connection connection, TableName table, Column column, long next) throws SQLException {
        try {
            Sql.execute(connection, target.dialect().ddl().restartIdentity(table, column, next));
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            report.problem("The counter of column " + column.name() + " could not be set to " + next + " ("
                    + Failures.describe(e) + "): set it before rows are inserted.");
        }
    }
}
