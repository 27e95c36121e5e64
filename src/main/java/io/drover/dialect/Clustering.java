package io.drover.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What replicas of the service need of an engine: Quartz's tables, and a way to break a frozen replica's locks. */
public interface Clustering {

    /** The name of Quartz's script for this server, as in {@code tables_<name>.sql}. */
    String quartzScript(Connection connection) throws SQLException;

    /** The class through which Quartz speaks to this engine. */
    String quartzDelegate();

    /** Marks a new session as a replica's for as long as it lasts. The number is random, and positive. */
    void mark(Connection connection, long replica) throws SQLException;

    /** A statement for each session with that mark, which ends it and so rolls back its transaction. */
    List<String> evictions(Connection connection, long replica) throws SQLException;
}
