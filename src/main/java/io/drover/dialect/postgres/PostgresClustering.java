package io.drover.dialect.postgres;

import io.drover.dialect.Clustering;
import io.drover.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;

/** The mark is a shared advisory lock. A role may end its own sessions. */
final class PostgresClustering implements Clustering {
    @Override
    public String quartzScript(Connection connection) {
        return "postgres";
    }

    @Override
    public String quartzDelegate() {
        return PostgreSQLDelegate.class.getName();
    }

    @Override
    public void mark(Connection connection, long replica) throws SQLException {
        Sql.query(connection, "SELECT pg_advisory_lock_shared(?)", replica);
    }

    @Override
    public List<String> evictions(Connection connection, long replica) throws SQLException {
        String marked = """
                SELECT pid FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ?""";
        return Sql.query(connection, marked, replica).stream()
                .map(row -> "SELECT pg_terminate_backend(" + row.number("pid") + ")")
                .toList();
    }
}
