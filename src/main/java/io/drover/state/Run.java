package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run's presence in its target. It lives while its session does and its heartbeat goes on, so the work of a
 * killed run can be taken over at once, and that of a frozen one soon after.
 */
public final class Run implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration SILENCE_OF_THE_FROZEN = Duration.ofSeconds(20);
    private static final Duration HISTORY = Duration.ofDays(30);

    private final Database database;
    private final String job;
    private final ServerClock clock;
    private final Connection session;
    private final String id = UUID.randomUUID().toString().replace("-", "");
    private final CountDownLatch ended = new CountDownLatch(1);

    private final Set<String> forerunners;

    private Run(Database database, String job, Set<String> forerunners) throws SQLException {
        this.forerunners = forerunners;
        this.database = database;
        this.job = job;
        this.clock = new ServerClock(database);
        this.session = database.session();
    }

    /** The forerunners are runs of this process that have ended, though the server may not have noticed. */
    public static Run begin(Database database, String job, Set<String> forerunners) throws SQLException {
        Run run = new Run(database, job, forerunners);
        try {
            run.register();
        } catch (SQLException | RuntimeException e) {
            run.dropSession();
            throw e;
        }
        Thread heartbeat = new Thread(run::beat, "heartbeat");
        heartbeat.setDaemon(true);
        heartbeat.start();
        return run;
    }

    /** Whether the run with this id may still be writing. */
    public static boolean isAlive(Database database, ServerClock clock, String runId) throws SQLException {
        try (Connection connection = database.session()) {
            List<Row> rows = Sql.query(
                    connection,
                    "SELECT presence FROM drover_run WHERE run_id = ? AND finished_at IS NULL AND seen_at > ?",
                    runId,
                    clock.stamp(SILENCE_OF_THE_FROZEN));
            return !rows.isEmpty()
                    && database.dialect()
                            .server()
                            .isPresent(connection, rows.get(0).text("presence"));
        }
    }

    /** Whether that is another run, and alive. */
    public boolean mustYieldTo(String runId) throws SQLException {
        return !runId.equals(id) && !forerunners.contains(runId) && isAlive(database, clock, runId);
    }

    public Database database() {
        return database;
    }

    public ServerClock clock() {
        return clock;
    }

    public String id() {
        return id;
    }

    String job() {
        return job;
    }

    private void register() throws SQLException {
        String presence = database.dialect().server().announce(session, Long.parseLong(id.substring(17), 16));
        Sql.update(session, "DELETE FROM drover_run WHERE seen_at < ?", clock.stamp(HISTORY));
        Sql.update(
                session,
                "INSERT INTO drover_run (run_id, job_name, presence, started_at, seen_at) VALUES (?, ?, ?, ?, ?)",
                id,
                job,
                presence,
                clock.stamp(),
                clock.stamp());
    }

    private void beat() {
        try {
            while (!ended.await(HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS)) {
                touch("seen_at");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A run that cannot say it is alive may be taken over, which its epochs make safe. */
    private synchronized void touch(String column) {
        try {
            Sql.update(session, "UPDATE drover_run SET " + column + " = ? WHERE run_id = ?", clock.stamp(), id);
        } catch (SQLException e) {
            LOG.debug("Could not set {} of run {}", column, id, e);
        }
    }

    @Override
    public void close() {
        ended.countDown();
        touch("finished_at");
        dropSession();
    }

    private synchronized void dropSession() {
        database.discard(session);
    }
}
