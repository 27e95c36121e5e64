package io.drover.dialect.sqlserver;

import io.drover.dialect.Clustering;
import io.drover.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.quartz.impl.jdbcjobstore.MSSQLDelegate;

/** The mark is in CONTEXT_INFO. Seeing others' takes VIEW SERVER STATE, and ending them ALTER ANY CONNECTION. */
final class SqlServerClustering implements Clustering {
    @Override
    public String quartzScript(Connection connection) {
        return "sqlServer";
    }

    @Override
    public String quartzDelegate() {
        return MSSQLDelegate.class.getName();
    }

    @Override
    public void mark(Connection connection, long replica) throws SQLException {
        Sql.execute(connection, "SET CONTEXT_INFO " + binary(replica));
    }

    @Override
    public List<String> evictions(Connection connection, long replica) throws SQLException {
        String marked =
                "SELECT session_id FROM sys.dm_exec_sessions WHERE SUBSTRING(context_info, 1, 8) = " + binary(replica);
        return Sql.query(connection, marked).stream()
                .map(row -> "KILL " + row.number("session_id"))
                .toList();
    }

    private static String binary(long replica) {
        return "0x" + HexFormat.of().toHexDigits(replica);
    }
}
