package io.drover.dialect.mysql;

import io.drover.dialect.Clustering;
import io.drover.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.quartz.impl.jdbcjobstore.StdJDBCDelegate;

/** The mark is a lock named after the replica and the session. A user may see and end its own sessions. */
final class MySqlClustering implements Clustering {
    @Override
    public String quartzScript(Connection connection) {
        return "mysql_innodb";
    }

    @Override
    public String quartzDelegate() {
        return StdJDBCDelegate.class.getName();
    }

    @Override
    public void mark(Connection connection, long replica) throws SQLException {
        Sql.query(connection, "SELECT GET_LOCK(" + lockName(replica, "CONNECTION_ID()") + ", 0) AS taken");
    }

    @Override
    public List<String> evictions(Connection connection, long replica) throws SQLException {
        String marked = "SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(" + lockName(replica, "id")
                + ") = id";
        return Sql.query(connection, marked).stream()
                .map(row -> "KILL " + row.number("id"))
                .toList();
    }

    private static String lockName(long replica, String session) {
        return "CONCAT('drover_" + replica + "_', " + session + ")";
    }
}
