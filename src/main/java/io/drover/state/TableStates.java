package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows of {@code drover_table}, as they were at one moment. */
public final class TableStates {
    private final Database database;
    private final boolean stored;
    private final Map<String, TableState> byId = new HashMap<>();

    private TableStates(Database database, boolean stored) {
        this.database = database;
        this.stored = stored;
    }

    /** Writes nothing: a database without state tables has no states. */
    public static TableStates read(Database database) throws SQLException {
        TableStates states = new TableStates(database, new StateSchema(database).exists());
        if (states.stored) {
            for (Row row : database.query("SELECT * FROM drover_table")) {
                states.byId.put(row.text("table_id"), states.state(row));
            }
        }
        return states;
    }

    /** One table's state, from a database that has the state tables. */
    public static TableState readOne(Database database, TableName target) throws SQLException {
        String id = TableState.idOf(database, target);
        List<Row> rows =
                database.get(connection -> Sql.query(connection, "SELECT * FROM drover_table WHERE table_id = ?", id));
        return rows.isEmpty()
                ? TableState.unknown(database, target)
                : new TableStates(database, true).state(rows.get(0));
    }

    /** Whether the database has the state tables. */
    public boolean isStored() {
        return stored;
    }

    public List<TableState> all() {
        return byId.values().stream()
                .sorted(Comparator.comparing(state -> state.target().toString()))
                .toList();
    }

    public TableState of(TableName target) {
        TableState state = byId.get(TableState.idOf(database, target));
        return state == null ? TableState.unknown(database, target) : state;
    }

    private TableState state(Row row) {
        String schema = row.text("target_schema");
        return new TableState(
                row.text("table_id"),
                new TableName(schema.isEmpty() ? database.facts().schema() : schema, row.text("target_name")),
                row.text("job_name"),
                row.text("run_id"),
                row.number("epoch"),
                new TableState.Load(
                        row.number("load_number"),
                        TableState.Phase.valueOf(row.text("phase")),
                        row.text("source_name"),
                        row.text("spec_digest"),
                        row.text("load_digest"),
                        row.text("publication"),
                        row.text("steps"),
                        row.text("message"),
                        row.text("updated_at")),
                new TableState.Content(
                        row.number("content_load"),
                        row.number("content_rows"),
                        TableState.Origin.valueOf(row.text("content")),
                        row.text("content_source"),
                        row.text("content_spec"),
                        row.text("columns_digest"),
                        row.text("parts_digest")));
    }
}
