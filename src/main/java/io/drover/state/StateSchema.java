package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Index;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The {@code drover_*} tables. docs/state.md describes each column. */
public final class StateSchema {
    /** What the names of all Drover's own tables begin with. */
    static final String PREFIX = "drover_";

    private static final int FORMAT = 1;
    private static final String FORMAT_TABLE = "drover_format";

    private static final ValueType NUMBER = ValueType.integer(64);
    private static final ValueType ID = ValueType.text(32);
    private static final ValueType NAME = ValueType.text(600);
    private static final ValueType TEXT = ValueType.text(0);

    private final Database database;

    public StateSchema(Database database) {
        this.database = database;
    }

    /** Whether the tables are there. A format that this release cannot read is an error. */
    public boolean exists() throws SQLException {
        if (!database.tables(database.facts().schema()).contains(name(FORMAT_TABLE))) {
            return false;
        }
        List<Row> rows = database.query("SELECT format_version FROM drover_format");
        for (Row row : rows) {
            if (row.number("format_version") > FORMAT) {
                throw new DroverException(
                        "The drover_ tables of " + database.label() + " are in format " + row.text("format_version")
                                + ", and this release reads format " + FORMAT + ": upgrade Drover.");
            }
        }
        return !rows.isEmpty();
    }

    /** The version row comes last, so that a creation which was killed, or is racing with this one, is completed. */
    public void create() throws SQLException {
        List<String> statements = new ArrayList<>();
        tables().forEach(table -> statements.addAll(database.dialect().ddl().createTable(table)));
        statements.add("INSERT INTO drover_format (format_version) VALUES (" + FORMAT + ")");
        runOnce(statements);
    }

    /** Runs statements that another process may have run already. */
    void runOnce(List<String> statements) throws SQLException {
        for (String statement : statements) {
            try {
                database.run(connection -> Sql.execute(connection, statement));
            } catch (SQLException e) {
                Server.Fault fault = database.classify(e);
                if (fault != Server.Fault.ALREADY_DONE && fault != Server.Fault.DUPLICATE_KEY) {
                    throw e;
                }
            }
        }
    }

    private List<Table> tables() {
        return List.of(
                table(
                        "drover_run",
                        columns(ID, "run_id"),
                        columns(NAME, "job_name", "presence"),
                        columns(ID, "started_at", "seen_at", "finished_at")),
                table(
                        "drover_table",
                        columns(ID, "table_id"),
                        columns(NAME, "target_schema", "target_name", "source_name", "job_name"),
                        columns(ID, "run_id", "phase", "spec_digest", "load_digest", "publication", "updated_at"),
                        columns(ID, "content", "content_spec", "columns_digest", "parts_digest"),
                        columns(NAME, "content_source"),
                        columns(NUMBER, "epoch", "load_number", "content_load", "content_rows"),
                        columns(TEXT, "steps", "message")),
                table(
                        "drover_range",
                        Stream.concat(columns(ID, "table_id").stream(), columns(NUMBER, "range_number").stream())
                                .toList(),
                        columns(NUMBER, "epoch", "finished"),
                        columns(NUMBER, "rows_read", "rows_written", "rows_rejected", "rows_skipped"),
                        columns(NUMBER, "values_truncated", "values_emptied"),
                        columns(TEXT, "after_key", "last_key")),
                table(
                        "drover_reject",
                        columns(ID, "table_id", "reject_id"),
                        columns(NUMBER, "load_number"),
                        columns(ID, "rejected_at", "row_form"),
                        columns(NAME, "column_name"),
                        columns(TEXT, "row_key", "cause", "row_data")),
                table(
                        "drover_memo",
                        columns(ID, "table_id", "memo_name"),
                        columns(ID, "purpose"),
                        columns(TEXT, "memo")),
                table(
                        "drover_outbox",
                        Stream.concat(columns(ID, "table_id").stream(), columns(NUMBER, "change_number").stream())
                                .toList(),
                        columns(ID, "row_flag"),
                        columns(NUMBER, "row_bytes"),
                        columns(TEXT, "row_data")),
                table(FORMAT_TABLE, columns(NUMBER, "format_version")));
    }

    @SafeVarargs
    private Table table(String name, List<Column> key, List<Column>... others) {
        List<Column> columns = new ArrayList<>();
        key.forEach(column -> columns.add(column.withNullable(false)));
        for (List<Column> group : others) {
            columns.addAll(group);
        }
        List<String> keyNames = key.stream().map(Column::name).toList();
        return Table.of(
                name(name),
                columns,
                List.of(Index.of(database.syntax().fold(name + "_pk"), Index.Role.PRIMARY, keyNames)));
    }

    private List<Column> columns(ValueType type, String... names) {
        return Stream.of(names)
                .map(name -> database.dialect().types().column(database.syntax().fold(name), type))
                .toList();
    }

    private TableName name(String table) {
        return new TableName(database.facts().schema(), database.syntax().fold(table));
    }
}
