package io.drover.copy;

import io.drover.apply.Counters;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Failures;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.ExpressionIndex;
import io.drover.model.Index;
import io.drover.model.Table;
import io.drover.model.Tally;
import io.drover.plan.Planner;
import io.drover.state.Ranges;
import io.drover.state.TableState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Opens, completes and abandons a load's staging table. */
final class Staging {
    private final TableLoad load;
    private final Database target;
    private final Ddl ddl;

    private boolean resumed;

    Staging(TableLoad load) {
        this.load = load;
        this.target = load.target();
        this.ddl = target.dialect().ddl();
    }

    /** Takes up the unfinished load if it can be, and else begins anew. Returns the ranges planned so far. */
    List<Ranges.Range> open() throws SQLException {
        TableState.Load before = load.claim().before().load();
        try (Connection connection = target.session()) {
            if (before.phase().isLoading() && before.digest().equals(loadDigest())) {
                Ranges ranges = new Ranges(load.claim());
                List<Ranges.Range> planned = ranges.list(connection);
                if (KeyRanges.canResume(load, planned)
                        && target.tables(load.name().schema())
                                .contains(load.claim().staging())) {
                    resumed = true;
                    load.report().startFrom(ranges.tally(connection));
                    load.count(Tally.ZERO);
                    return planned;
                }
            }
            // A load that failed may have been killed before it could drop its rows.
            if (before.phase().isLoading() || !before.message().isEmpty()) {
                drop(connection);
            }
            begin(connection);
            return List.of();
        }
    }

    /** The ranges of a resumed load, after some have been reset. */
    List<Ranges.Range> reread() throws SQLException {
        Ranges ranges = new Ranges(load.claim());
        try (Connection connection = target.session()) {
            load.report().startFrom(ranges.tally(connection));
            return ranges.list(connection);
        }
    }

    /** Gives up the rows of a resumed load, and begins anew. */
    void restart() throws SQLException {
        resumed = false;
        try (Connection connection = target.session()) {
            // The comparison took time, in which the table may have gone to another run.
            load.claim().confirm(connection);
            drop(connection);
            begin(connection);
        }
    }

    private String loadDigest() {
        return load.plan().loadDigest(load.source(), target);
    }

    private void begin(Connection connection) throws SQLException {
        String source = Planner.sourceLabel(load.source(), load.table().source().name());
        Sql.transaction(
                connection,
                it -> load.claim().beginLoad(it, source, load.table().specDigest(load.source()), loadDigest()));
        load.report().startFrom(Tally.ZERO);
        create(connection);
    }

    private void create(Connection connection) throws SQLException {
        Table table = load.staging();
        try {
            Sql.execute(connection, ddl.createTable(table));
        } catch (SQLException e) {
            createWithoutRefusedDefaults(connection, table, e);
        }
        if (!load.plan().strategy().renames()) {
            Sql.execute(connection, ddl.addIndexes(table, table.secondaryIndexes()));
            new StagedChecks(load).add(connection, note -> {});
        }
    }

    /** A default may need a function or a character that the target lacks, so each is tried in turn. */
    private void createWithoutRefusedDefaults(Connection connection, Table table, SQLException cause)
            throws SQLException {
        List<Column> doubtful = table.columns().stream()
                .filter(column -> ddl.defaultOf(column).isPresent())
                .toList();
        if (doubtful.isEmpty() || target.classify(cause) == Server.Fault.TRANSIENT) {
            throw cause;
        }
        Table accepted = table;
        for (Column column : doubtful) {
            accepted = accepted.withColumn(column.withDefault(null));
        }
        // If this fails too, the defaults are not the cause.
        Sql.execute(connection, ddl.createTable(accepted));
        drop(connection);
        List<String> notes = new ArrayList<>();
        for (Column column : doubtful) {
            Table trial = accepted.withColumn(column);
            Optional<SQLException> refusal = refusal(connection, ddl.createTable(trial));
            if (refusal.isPresent()) {
                notes.add(
                        "Not carried over: the default " + ddl.defaultOf(column).orElseThrow() + " of column "
                                + column.name() + " (" + Failures.describe(refusal.get()) + ").");
            } else {
                accepted = trial;
            }
            drop(connection);
        }
        Sql.execute(connection, ddl.createTable(accepted));
        notes.forEach(load.report()::note);
    }

    /** Adds what is quicker to add after the rows, and sets the counters. */
    void complete() throws SQLException {
        Table table = load.staging();
        try (Connection connection = target.session()) {
            if (load.plan().strategy().renames()) {
                addIndexes(connection, table);
                addExpressionIndexes(connection, table);
                StagedChecks checks = new StagedChecks(load);
                if (resumed) {
                    checks.drop(connection);
                }
                checks.add(connection, load.report()::note);
            }
            new Counters(target, load.table(), load.report()).advance(connection, table.name());
        }
    }

    /** All at once is quickest. If that fails, one at a time finds the index to blame. */
    private void addIndexes(Connection connection, Table table) throws SQLException {
        if (refusal(connection, ddl.addIndexes(table, table.secondaryIndexes())).isEmpty()) {
            return;
        }
        for (Index index : table.secondaryIndexes()) {
            SQLException refusal =
                    refusal(connection, ddl.addIndexes(table, List.of(index))).orElse(null);
            if (refusal != null
                    && index.isUnique()
                    && load.table().spec().isLive()
                    && new Sieve(load).rejectRepeats(index)) {
                refusal = refusal(connection, ddl.addIndexes(table, List.of(index)))
                        .orElse(null);
            }
            if (refusal == null || target.classify(refusal) == Server.Fault.ALREADY_DONE) {
                continue;
            }
            String what = "index on " + String.join(", ", index.columns()) + " could not be built ("
                    + Failures.describe(refusal) + ")";
            if (index.isUnique()) {
                throw new DroverException(
                        "The unique " + what + ", so the table was left as it was: mend the rows at the"
                                + " source, or copy while nothing writes to it.");
            }
            load.report().problem("The " + what + ": create it by hand.");
        }
    }

    private void addExpressionIndexes(Connection connection, Table table) throws SQLException {
        for (ExpressionIndex index : table.expressionIndexes()) {
            refusal(
                            connection,
                            ddl.addExpressionIndex(table.name(), index).stream().toList())
                    .filter(e -> target.classify(e) != Server.Fault.ALREADY_DONE)
                    .ifPresent(e -> load.report()
                            .note("Not carried over: " + index.describe() + " (" + Failures.describe(e) + ")."));
        }
    }

    /** Records why the load failed, and drops its rows. Its rejects stay, to be looked at. */
    void abandon(String cause) throws SQLException {
        try (Connection connection = target.session()) {
            load.claim().fail(connection, cause);
            drop(connection);
        }
    }

    private void drop(Connection connection) throws SQLException {
        SQLException refusal = refusal(
                        connection, List.of(ddl.dropTable(load.claim().staging())))
                .orElse(null);
        if (refusal != null && target.classify(refusal) != Server.Fault.ALREADY_DONE) {
            throw refusal;
        }
    }

    private Optional<SQLException> refusal(Connection connection, List<String> statements) throws SQLException {
        return refusal(target, connection, statements);
    }

    /** Runs statements, and returns the server's refusal of one. A failure that may pass is thrown. */
    static Optional<SQLException> refusal(Database target, Connection connection, List<String> statements)
            throws SQLException {
        try {
            Sql.execute(connection, statements);
            return Optional.empty();
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            return Optional.of(e);
        }
    }
}
