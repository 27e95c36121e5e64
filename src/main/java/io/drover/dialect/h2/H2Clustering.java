package io.drover.dialect.h2;

import io.drover.dialect.Clustering;
import java.sql.Connection;
import java.util.List;
import org.quartz.impl.jdbcjobstore.StdJDBCDelegate;

/** An H2 database lives in the process that uses it, so no other replica's sessions are looked for. */
final class H2Clustering implements Clustering {
    @Override
    public String quartzScript(Connection connection) {
        return "h2";
    }

    @Override
    public String quartzDelegate() {
        return StdJDBCDelegate.class.getName();
    }

    @Override
    public void mark(Connection connection, long replica) {}

    @Override
    public List<String> evictions(Connection connection, long replica) {
        return List.of();
    }
}
