package io.drover.dialect;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Table;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool of sessions to one database, with the dialect that its server speaks. */
public final class Database implements AutoCloseable {
    private static final int MOST_SESSIONS = 256;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(Long.getLong("drover.connect.seconds", 15));

    private final String label;
    private final Dialect dialect;
    private final Connector connector;
    private final HikariDataSource pool;
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();
    private volatile @Nullable List<Server.Finding> targetFindings;

    private Database(String label, Dialect dialect, Connector connector) {
        this.label = label;
        this.dialect = dialect;
        this.connector = connector;
        HikariConfig config = new HikariConfig();
        config.setPoolName(label);
        config.setDataSource(connector);
        config.setMinimumIdle(0);
        config.setMaximumPoolSize(MOST_SESSIONS);
        config.setConnectionTimeout(LONGEST_WAIT.toMillis());
        config.setInitializationFailTimeout(1);
        this.pool = new HikariDataSource(config);
    }

    /**
     * Connects, or says in one sentence why it cannot.
     *
     * @param label what messages call this database
     */
    public static Database open(String label, String url, @Nullable String user, @Nullable String password) {
        return open(label, url, user, password, OptionalLong.empty());
    }

    /** The same for a replica of the service, whose sessions carry its number so that others can {@link #evict} it. */
    public static Database open(
            String label, String url, @Nullable String user, @Nullable String password, OptionalLong replica) {
        Engine engine = engineFor(label, url);
        return open(label, engine, new Connector(label, engine, url, user, password, replica));
    }

    /** The same for an embedded engine, which needs no URL. */
    public static Database open(String label, Engine engine) {
        return open(label, engine, new Connector(label, engine, label, null, null, OptionalLong.empty()));
    }

    private static Database open(String label, Engine engine, Connector connector) {
        try {
            return new Database(label, engine.dialect(connector.first()), connector);
        } catch (SQLException e) {
            connector.discardFirst();
            throw new DroverException(
                    "Cannot connect to " + label + " (" + Failures.firstLine(e) + "): " + engine.remedy(e) + ".");
        }
    }

    /** The engine that a URL is meant for. It connects to nothing. */
    public static Engine engineFor(String label, String url) {
        List<String> prefixes = new ArrayList<>();
        for (Engine engine : ServiceLoader.load(Engine.class)) {
            if (engine.urlPrefixes().stream().anyMatch(url::startsWith)) {
                return engine;
            }
            prefixes.addAll(engine.urlPrefixes());
        }
        throw new ConfigException("The URL of " + label + " names no database that Drover knows: begin it with one of "
                + String.join(", ", prefixes));
    }

    public String label() {
        return label;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Clustering clustering() {
        return connector.clustering();
    }

    public Syntax syntax() {
        return dialect.syntax();
    }

    public Server.Facts facts() {
        return dialect.server().facts();
    }

    /** Once nothing blocks, the server is not asked again: a job on a timer would repeat the probes in each run. */
    public List<Server.Finding> checkAsTarget() throws SQLException {
        List<Server.Finding> findings = targetFindings;
        if (findings == null || findings.stream().anyMatch(Server.Finding::blocking)) {
            findings = get(dialect.server()::checkAsTarget);
            targetFindings = findings;
        }
        return findings;
    }

    /** True the first time that this process has this warning about this database. */
    public boolean isNewWarning(String warning) {
        return warnings.add(warning);
    }

    /** A table's name for people: without its schema, if that is the default one. */
    public String display(TableName table) {
        return table.schema().equals(facts().schema()) ? table.name() : table.toString();
    }

    /** A session in auto-commit mode. Closing it rolls back what is open and returns it to the pool. */
    public Connection session() throws SQLException {
        try {
            return pool.getConnection();
        } catch (SQLTransientConnectionException e) {
            throw new Unreachable(label, e);
        }
    }

    /** No session could be had in time. */
    private static final class Unreachable extends SQLTransientConnectionException {
        private static final long serialVersionUID = 1L;

        Unreachable(String label, SQLException timeout) {
            super(
                    "Cannot reach " + label + " ("
                            + Failures.firstLine(Objects.requireNonNullElse(timeout.getCause(), timeout)) + ")",
                    "08001");
        }
    }

    public static boolean isUnreachable(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(Unreachable.class::isInstance);
    }

    /** Ends a session for good, because its state is unknown or must not outlive its use. */
    public void discard(Connection session) {
        pool.evictConnection(session);
    }

    /** Ends a replica's sessions, and tells how many it ended. Other replicas may be doing the same. */
    public int evict(long replica) throws SQLException {
        try (Connection connection = session()) {
            int ended = 0;
            for (String eviction : clustering().evictions(connection, replica)) {
                try {
                    Sql.execute(connection, eviction);
                    ended++;
                } catch (SQLException e) {
                    if (clustering().evictions(connection, replica).contains(eviction)) {
                        throw e;
                    }
                }
            }
            return ended;
        }
    }

    public <T> T get(Sql.Work<T> work) throws SQLException {
        try (Connection connection = session()) {
            return work.on(connection);
        }
    }

    public void run(Sql.Action action) throws SQLException {
        try (Connection connection = session()) {
            action.on(connection);
        }
    }

    /** Runs the bracket and the work in one session. One that may still have the bracket's settings never goes back to the pool. */
    public void run(Ddl.Bracket bracket, Sql.Action work) throws SQLException {
        Connection connection = session();
        try {
            Sql.execute(connection, bracket.before());
            try {
                work.on(connection);
            } catch (SQLException | RuntimeException e) {
                Failures.closeQuietly(() -> Sql.execute(connection, bracket.after()));
                throw e;
            }
            Sql.execute(connection, bracket.after());
        } catch (SQLException | RuntimeException e) {
            discard(connection);
            throw e;
        }
        connection.close();
    }

    public void transaction(Sql.Action action) throws SQLException {
        run(connection -> Sql.transaction(connection, action));
    }

    /** Runs statements that create things, any of which an earlier or a racing run may have created. */
    public void create(List<String> statements) throws SQLException {
        for (String statement : statements) {
            runUnlessDone(
                    connection -> Sql.execute(connection, statement),
                    Set.of(Server.Fault.ALREADY_DONE, Server.Fault.DUPLICATE_KEY));
        }
    }

    /** Does nothing if a row has the key already. The parameters are as in {@link Sql#update}. */
    public void insertIfMissing(String sql, Object... parameters) throws SQLException {
        runUnlessDone(connection -> Sql.update(connection, sql, parameters), Set.of(Server.Fault.DUPLICATE_KEY));
    }

    private void runUnlessDone(Sql.Action action, Set<Server.Fault> signsOfDone) throws SQLException {
        try {
            run(action);
        } catch (SQLException e) {
            if (!signsOfDone.contains(classify(e))) {
                throw e;
            }
        }
    }

    public List<Row> query(String sql) throws SQLException {
        return get(connection -> Sql.query(connection, sql));
    }

    /** Those of the tables that exist. */
    public Map<TableName, Table> describe(Collection<TableName> names) throws SQLException {
        return dialect.catalog().describe(this::query, names);
    }

    /** The foreign keys, of any table, that point at this one. */
    public List<ForeignKey> references(TableName parent) throws SQLException {
        return dialect.catalog().references(this::query, List.of(parent));
    }

    public List<TableName> tables(String schema) throws SQLException {
        return dialect.catalog().names(this::query, schema);
    }

    /** What a failure means, going by the first SQL error among its causes that this server can place. */
    public Server.Fault classify(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException sql) {
                Server.Fault fault = dialect.server().classify(sql);
                if (fault != Server.Fault.OTHER) {
                    return fault;
                }
            }
        }
        return Server.Fault.OTHER;
    }

    /** For a caller that goes on after a failure, unless another attempt may succeed. */
    public void rethrowIfTransient(SQLException failure) throws SQLException {
        if (classify(failure) == Server.Fault.TRANSIENT) {
            throw failure;
        }
    }

    /** The pool's counts of sessions, which say nothing of its URL or login. */
    public HikariPoolMXBean gauges() {
        return pool.getHikariPoolMXBean();
    }

    public boolean isClosed() {
        return pool.isClosed();
    }

    @Override
    public void close() {
        pool.close();
    }
}
