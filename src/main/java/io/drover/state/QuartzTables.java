package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.quartz.Scheduler;

/** The tables of Quartz's clustered store, made from the script in Quartz's jar. */
public final class QuartzTables {
    public static final String PREFIX = "drover_qrtz_";

    private static final Pattern COMMENT = Pattern.compile("(?m)(^#|--).*$");
    private static final Pattern END_OF_STATEMENT = Pattern.compile("(?m);|^GO\\s*$");

    /** The scripts also drop what is there, and choose a database. */
    private static final Pattern CREATION = Pattern.compile("(?is)CREATE\\s.*|ALTER TABLE\\s.*\\bADD\\b.*");

    /** The tables go into the default schema, and are empty when they get their keys. */
    private static final Pattern NEEDLESS = Pattern.compile("\\[dbo]\\.|WITH NOCHECK");

    /** A job that Quartz has started on a replica, and that has not ended. */
    public record Execution(String job, String id) {}

    private final Database database;

    public QuartzTables(Database database) {
        this.database = database;
    }

    /** The table of requests comes last, so that a creation which was killed, or is racing with this one, is completed. */
    public void createIfMissing() throws SQLException {
        OwnTables own = new OwnTables(database);
        if (!own.has(Requests.TABLE)) {
            database.create(statementsOf(database.get(database.clustering()::quartzScript)));
            database.create(database.dialect().ddl().createTable(Requests.design(own)));
        }
    }

    private static List<String> statementsOf(String script) {
        String resource = "impl/jdbcjobstore/tables_" + script + ".sql";
        try (InputStream in = Objects.requireNonNull(Scheduler.class.getResourceAsStream(resource), resource)) {
            String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            return END_OF_STATEMENT
                    .splitAsStream(COMMENT.matcher(text).replaceAll(""))
                    .map(String::strip)
                    .filter(CREATION.asMatchPredicate())
                    .map(statement -> NEEDLESS.matcher(statement).replaceAll("").replaceAll("(?i)QRTZ_", PREFIX))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** When each replica last checked in, by its own clock. */
    public Map<String, Long> checkIns() throws SQLException {
        return database.query("SELECT INSTANCE_NAME, LAST_CHECKIN_TIME FROM " + PREFIX + "SCHEDULER_STATE").stream()
                .collect(Collectors.toMap(row -> row.text("instance_name"), row -> row.number("last_checkin_time")));
    }

    /** The names of a group's jobs. Unlike Quartz's own methods, it needs no transaction. */
    public Set<String> jobs(String group) throws SQLException {
        String sql = "SELECT JOB_NAME FROM " + PREFIX + "JOB_DETAILS WHERE JOB_GROUP = ?";
        return database.get(connection -> Sql.query(connection, sql, group)).stream()
                .map(row -> row.text("job_name"))
                .collect(Collectors.toSet());
    }

    /** Those of a group's jobs, on all replicas, the oldest first. */
    public static List<Execution> executions(Connection connection, String group) throws SQLException {
        String sql = "SELECT JOB_NAME, ENTRY_ID FROM " + PREFIX
                + "FIRED_TRIGGERS WHERE JOB_GROUP = ? AND STATE = 'EXECUTING'" + " ORDER BY FIRED_TIME, ENTRY_ID";
        return Sql.query(connection, sql, group).stream()
                .map(row -> new Execution(row.text("job_name"), row.text("entry_id")))
                .toList();
    }
}
