package io.drover.dialect.sqlserver;

import io.drover.dialect.Batches;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Stamps rows by reading past those that an open transaction has locked. */
final class SqlServerBatches extends Batches {

    SqlServerBatches(Syntax syntax) {
        super(syntax);
    }

    /** READPAST is refused under READ_COMMITTED_SNAPSHOT, unless the read is told to take locks. */
    static String pastLocks(Syntax syntax, TableName shadow) {
        return syntax.quote(shadow) + " WITH (READPAST, READCOMMITTEDLOCK)";
    }

    @Override
    protected String unstamped(TableName shadow) {
        return " FROM " + pastLocks(syntax, shadow) + " WHERE " + batch + " = " + bigint(UNSTAMPED);
    }

    /**
     * Such a read is no snapshot: it may pass a transaction's first row, and then find its second committed. So it is
     * repeated until it finds nothing more.
     */
    @Override
    protected int stamp(Connection connection, TableName shadow, long number, long newest) throws SQLException {
        long last = Sql.one(
                        connection,
                        "SELECT MAX(" + id + ") AS last_id FROM (SELECT TOP (" + ROWS_PER_BATCH + ") " + id
                                + unstamped(shadow) + " AND " + id + " <= " + bigint(newest) + " ORDER BY " + id
                                + ") oldest")
                .number("last_id");
        String update = "UPDATE " + pastLocks(syntax, shadow) + " SET " + batch + " = " + number + " WHERE " + batch
                + " = " + bigint(UNSTAMPED) + " AND " + id + " <= " + bigint(last);
        try (Statement statement = Sql.statement(connection)) {
            int stamped = 0;
            int found;
            do {
                found = statement.executeUpdate(update);
                stamped += found;
            } while (found > 0);
            return stamped;
        }
    }

    /** A bare number beyond an int is a decimal, to which the column would be converted. */
    private static String bigint(long number) {
        return SqlServerSyntax.cast(Long.toString(number), "bigint");
    }
}
