package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What one run of a table tells the next, by name: the rows of {@code drover_memo}. */
public final class Memos {
    static final String INSERT = "INSERT INTO drover_memo (table_id, memo_name, purpose, memo) VALUES (?, ?, ?, ?)";

    private Memos() {}

    /** The memo, unless it was written for another purpose: a job or a schema that has changed since. */
    public static Optional<String> read(Database target, TableState table, String name, String purpose)
            throws SQLException {
        return table.epoch() == 0 ? Optional.empty() : read(target, table.id(), name, purpose);
    }

    static Optional<String> read(Database target, String id, String name, String purpose) throws SQLException {
        String sql = "SELECT memo FROM drover_memo WHERE table_id = ? AND memo_name = ? AND purpose = ?";
        return target.get(connection -> Sql.query(connection, sql, id, name, purpose)).stream()
                .findFirst()
                .map(row -> row.text("memo"));
    }

    /** Every table's memo of this name, by the id of its state and its purpose. */
    public static Map<List<String>, String> readAll(Database target, String name) throws SQLException {
        return target
                .get(connection -> Sql.query(
                        connection, "SELECT table_id, purpose, memo FROM drover_memo WHERE memo_name = ?", name))
                .stream()
                .collect(Collectors.toMap(
                        row -> List.of(row.text("table_id"), row.text("purpose")), row -> row.text("memo")));
    }

    public static void write(Connection connection, Claim claim, String name, String purpose, String memo)
            throws SQLException {
        claim.confirm(connection);
        replace(connection, claim.id(), name, purpose, memo);
    }

    /** For a writer that has not claimed the table. */
    public static void write(Connection connection, TableState table, String name, String purpose, String memo)
            throws SQLException {
        replace(connection, table.id(), name, purpose, memo);
    }

    public static void forget(Connection connection, TableState table, String name) throws SQLException {
        Updates.run(connection, "DELETE FROM drover_memo WHERE table_id = ? AND memo_name = ?", table.id(), name);
    }

    static void replace(Connection connection, String id, String name, String purpose, String memo)
            throws SQLException {
        Updates.run(connection, "DELETE FROM drover_memo WHERE table_id = ? AND memo_name = ?", id, name);
        insert(connection, id, name, purpose, memo);
    }

    static void insert(Connection connection, String id, String name, String purpose, String memo) throws SQLException {
        Updates.run(connection, INSERT, id, name, purpose, memo);
    }
}
