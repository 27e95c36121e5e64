package io.drover.dialect.postgres;

import static io.drover.dialect.postgres.PostgresCapture.SQL;

import io.drover.dialect.Positions;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Positions that write nothing: a row's batch is the id of its transaction, and a position is a snapshot, which tells
 * the transactions that had ended from the rest. Ids mean nothing in another cluster, or after a recovery to an
 * earlier time, so a position from another history has no row behind it.
 */
final class Snapshots implements Positions {
    private static final Snapshot BEGINNING = new Snapshot("", 0, List.of());

    /**
     * The transactions below a limit, but for those that were still open.
     *
     * @param history the cluster's system identifier and timeline
     */
    private record Snapshot(String history, long limit, List<Long> open) {
        static Snapshot parse(String position) {
            String[] parts = position.split(":", -1);
            return new Snapshot(parts[0], Long.parseLong(parts[1]), ids(parts[2]));
        }

        String openList() {
            return open.stream().map(String::valueOf).collect(Collectors.joining(","));
        }

        String position() {
            return history + ":" + limit + ":" + openList();
        }
    }

    private final Syntax syntax;
    private volatile String history;

    Snapshots(Syntax syntax, String history) {
        this.syntax = syntax;
        this.history = history;
    }

    static String historyOf(Sql.Source source) throws SQLException {
        return source.query(SQL.fill("history", Map.of())).get(0).text("history");
    }

    /** Reads the history again, since another server may have taken over the address. */
    String refreshHistory(Sql.Source source) throws SQLException {
        String present = historyOf(source);
        history = present;
        return present;
    }

    @Override
    public String beginning() {
        return BEGINNING.position();
    }

    @Override
    public String after(String position) {
        Snapshot snapshot = inThisHistory(position);
        String later = "cdc_batch >= " + snapshot.limit();
        return snapshot.open().isEmpty()
                ? later
                : "cdc_batch >= " + Collections.min(snapshot.open()) + " AND (" + later + " OR cdc_batch IN ("
                        + snapshot.openList() + "))";
    }

    @Override
    public String upTo(String position) {
        Snapshot snapshot = inThisHistory(position);
        return "cdc_batch < " + snapshot.limit()
                + (snapshot.open().isEmpty() ? "" : " AND cdc_batch NOT IN (" + snapshot.openList() + ")");
    }

    /**
     * A transaction is never divided. Ids follow first writes rather than commits, so a cut by id may take the later of
     * two changes of a key first. Mere keys are alike, but images are not, and a backlog of them is taken whole.
     */
    @Override
    public Advance advance(Connection connection, TableName shadow, String from, long rows, Positions.Counter counter)
            throws SQLException {
        Snapshot start = inThisHistory(from);
        Map<String, String> values = Map.of(
                "history", SQL.fill("history", Map.of()),
                "shadow", syntax.quote(shadow),
                "name", syntax.string(syntax.quote(shadow)),
                "from", Long.toString(start.limit()),
                "rows", Long.toString(Math.max(0, rows - 1)));
        Row now = Sql.one(connection, SQL.fill("horizon", values));
        String[] snapshot = now.text("snapshot").split(":", -1);
        long newest = now.number("newest");
        if (!now.text("history").equals(history)) {
            history = now.text("history");
            return advance(connection, shadow, from, rows, counter);
        }
        if (newest >= Long.parseLong(snapshot[1])) {
            // No transaction here has had that id yet, so the row was restored from a dump.
            Sql.execute(connection, SQL.fill("adopt_foreign_rows", values));
            return advance(connection, shadow, from, rows, counter);
        }
        boolean images = now.flag("has_images");
        if (images && isFromAnotherCluster(from)) {
            // Places in two clusters' logs have no order.
            Sql.execute(connection, SQL.fill("forget_images", values));
        }
        // The limit stays just above a committed row: a higher id may be given out again after a crash.
        long last = images || now.optional("cut").isEmpty() ? newest : now.number("cut");
        long limit = Math.max(start.limit(), last + 1);
        List<Long> open = ids(snapshot[2]).stream().filter(id -> id < limit).toList();
        return new Advance(new Snapshot(now.text("history"), limit, open).position(), last == newest);
    }

    private Snapshot inThisHistory(String position) {
        Snapshot snapshot = Snapshot.parse(position);
        return snapshot.history().equals(history) ? snapshot : BEGINNING;
    }

    private boolean isFromAnotherCluster(String position) {
        String other = Snapshot.parse(position).history();
        return !other.isEmpty() && !history.startsWith(other.substring(0, other.indexOf('.') + 1));
    }

    private static List<Long> ids(String list) {
        return list.isEmpty()
                ? List.of()
                : Stream.of(list.split(",", -1)).map(Long::valueOf).toList();
    }
}
