package io.drover.dialect.mysql;

import io.drover.dialect.Batches;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/**
 * Stamps a range of ids with one statement. At READ COMMITTED, an UPDATE that scans the primary key locks no gap and
 * passes over rows that are not committed; through any other index it would wait for them.
 */
final class MySqlBatches extends Batches {

    /** With MariaDB's snapshot isolation, the UPDATE would wait after all. */
    private final String settings;

    MySqlBatches(Syntax syntax, Flavor flavor) {
        super(syntax);
        this.settings = flavor.variables().optional("innodb_snapshot_isolation").isPresent()
                ? "SET STATEMENT innodb_snapshot_isolation = OFF FOR "
                : "";
    }

    @Override
    protected String unstamped(TableName shadow) {
        return " FROM " + syntax.quote(shadow) + " FORCE INDEX (" + batch + ") WHERE " + batch + " = " + UNSTAMPED;
    }

    @Override
    protected int stamp(Connection connection, TableName shadow, long number, long newest) throws SQLException {
        String rows = Integer.toString(ROWS_PER_BATCH);
        Row oldest = Sql.one(
                connection,
                CaptureSql.fill(
                        "oldest",
                        Map.of("unstamped", unstamped(shadow), "newest", Long.toString(newest), "rows", rows)));
        if (oldest.optional("low").isEmpty()) {
            return 0;
        }
        try (Statement statement = Sql.statement(connection)) {
            return statement.executeUpdate(settings
                    + CaptureSql.fill(
                            "stamp",
                            Map.of(
                                    "shadow", syntax.quote(shadow),
                                    "batch", Long.toString(number),
                                    "low", oldest.text("low"),
                                    "high", oldest.text("high"),
                                    "none", Long.toString(UNSTAMPED),
                                    "rows", rows)));
        }
    }
}
