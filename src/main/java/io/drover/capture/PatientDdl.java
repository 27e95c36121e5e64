package io.drover.capture;

import io.drover.apply.Pause;
import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Failures;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.dialect.TableLocks.Blocker;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs DDL on tables that are in use. A statement gives up its wait soon, since writers queue behind it, and comes again. */
public final class PatientDdl {
    /** How long a statement at a source is repeated, unless the user says otherwise. */
    public static final Duration USUAL_WAIT = Duration.ofSeconds(30);

    private static final int MAX_ATTEMPTS_AT_TARGET = 12;
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration SHORT_QUEUE = Duration.ofMillis(50);
    private static final Duration LONGEST_QUEUE = Duration.ofSeconds(1);
    private static final int ATTEMPTS_PER_SHORT_QUEUE = 10;
    private static final int MAX_SESSIONS_NAMED = 5;

    private final Database source;
    private final Capture capture;
    private final @Nullable TableName table;
    private final Duration longestWait;
    private final Consumer<String> onWait;

    /**
     * For a captured source.
     *
     * @param table the one whose blockers are looked up, if any
     * @param onWait hears what each statement that must come again is waiting for, once
     */
    PatientDdl(Database source, @Nullable TableName table, Duration longestWait, Consumer<String> onWait) {
        this.source = source;
        this.capture = source.dialect().capture();
        this.table = table;
        this.longestWait = longestWait;
        this.onWait = onWait;
    }

    public static void run(Database target, List<String> statements) throws SQLException {
        run(target, Ddl.Bracket.NONE, statements);
    }

    public static void run(Database target, Ddl.Bracket bracket, List<String> statements) throws SQLException {
        for (String statement : statements) {
            for (int attempt = 1; ; attempt++) {
                SQLException failure = attempt(target, bracket, session -> Sql.execute(session, statement));
                if (failure == null) {
                    break;
                } else if (attempt == MAX_ATTEMPTS_AT_TARGET) {
                    throw noLock(failure, "the long transactions on the table");
                }
                Pause.of(PAUSE);
            }
        }
    }

    static void runAtSource(Database source, List<String> statements, Runnable onWait) throws SQLException {
        new PatientDdl(source, null, USUAL_WAIT, blockers -> onWait.run()).run(statements);
    }

    /** Each attempt may get another session, so it repeats the settings that come before its statement. */
    void run(List<String> statements) throws SQLException {
        Ddl.Bracket impatience = capture.impatience();
        List<String> settings = new ArrayList<>(impatience.before());
        for (String statement : statements) {
            if (capture.isSessionSetting(statement)) {
                settings.add(statement);
            } else {
                repeat(new Ddl.Bracket(settings, impatience.after()), statement);
                settings = new ArrayList<>(impatience.before());
            }
        }
    }

    /**
     * Queueing helps only against short transactions that overlap. Behind a transaction that outlasts a pause it
     * would hold up the application for nothing.
     */
    private void repeat(Ddl.Bracket bracket, String statement) throws SQLException {
        long deadline = System.nanoTime() + longestWait.toNanos();
        Duration queueTime = Duration.ZERO;
        for (int attempt = 1; ; attempt++) {
            Duration allowed = queueTime;
            SQLException failure =
                    attempt(source, bracket, session -> capture.locks().execute(source, session, statement, allowed));
            if (failure == null) {
                return;
            }
            Optional<List<Blocker>> lasting = blockersOverAPause();
            if (attempt == 1) {
                onWait.accept(describe(lasting));
            }
            while (System.nanoTime() - deadline < 0 && isCertain(lasting)) {
                lasting = blockersOverAPause();
            }
            if (System.nanoTime() - deadline >= 0) {
                throw noLock(failure, describe(lasting));
            }
            queueTime = nextQueueTime(queueTime, attempt, lasting);
        }
    }

    /** A long transaction may be on another table, and this one so busy that only a queue gets its lock. */
    private static Duration nextQueueTime(Duration last, int attempts, Optional<List<Blocker>> lasting) {
        if (lasting.filter(List::isEmpty).isEmpty()) {
            return attempts % ATTEMPTS_PER_SHORT_QUEUE == 0 ? SHORT_QUEUE : Duration.ZERO;
        }
        Duration longer = last.multipliedBy(2).plus(SHORT_QUEUE);
        return longer.compareTo(LONGEST_QUEUE) < 0 ? longer : LONGEST_QUEUE;
    }

    private static boolean isCertain(Optional<List<Blocker>> blockers) {
        return blockers.orElse(List.of()).stream().anyMatch(Blocker::isCertain);
    }

    /** Pauses, and gives the transactions that were open both before and after. Empty if they cannot be seen. */
    private Optional<List<Blocker>> blockersOverAPause() throws SQLException {
        List<Blocker> before = blockers().orElse(List.of());
        Pause.of(PAUSE);
        return blockers().map(after -> after.stream().filter(before::contains).toList());
    }

    private Optional<List<Blocker>> blockers() throws SQLException {
        return table == null ? Optional.empty() : capture.locks().blockers(source, table);
    }

    private static String describe(Optional<List<Blocker>> blockers) {
        if (blockers.isEmpty()) {
            return "the open transactions on the table, whose sessions this login may not see";
        }
        List<Blocker> known = blockers.get();
        if (known.isEmpty()) {
            return "the open transactions on the table";
        }
        return "the open transaction of session "
                + known.stream().limit(MAX_SESSIONS_NAMED).map(Blocker::session).collect(Collectors.joining(" or "));
    }

    /** Returns the failure if it may pass, and null on success. */
    private static @Nullable SQLException attempt(Database database, Ddl.Bracket bracket, Sql.Action action)
            throws SQLException {
        try {
            database.run(bracket, action);
            return null;
        } catch (SQLException e) {
            if (database.classify(e) != Server.Fault.TRANSIENT || Database.isUnreachable(e)) {
                throw e;
            }
            return e;
        }
    }

    private static DroverException noLock(SQLException failure, String blockers) {
        return new DroverException(
                "A statement could not get its lock (" + Failures.describe(failure) + "): end " + blockers
                        + ", and run the command again.",
                failure);
    }
}
