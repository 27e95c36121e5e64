package io.drover.behaviour;

import io.drover.testing.Scratch;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a database holds, as its driver tells it. */
final class Inspect {
    private static final Pattern STATE_TABLE =
            Pattern.compile("(?i)drover_(format|run|table|range|reject|memo|outbox|request|qrtz_\\w+)");

    private Inspect() {}

    /** In an order that owes nothing to the server. */
    static List<String> rows(Scratch database, String table) {
        return database.rows("SELECT * FROM " + database.quote(table)).stream()
                .sorted()
                .toList();
    }

    /** All but Drover's state tables, so that a staging table or an old version shows. */
    static List<String> tables(Scratch database) {
        return list(
                        database,
                        (metadata, catalog, schema) -> metadata.getTables(catalog, schema, "%", new String[] {"TABLE"}),
                        "TABLE_NAME")
                .stream()
                .filter(STATE_TABLE.asMatchPredicate().negate())
                .toList();
    }

    /** Each column of a foreign key, as {@code column parent column}. */
    static List<String> foreignKeys(Scratch database, String table) {
        return list(
                database,
                (metadata, catalog, schema) -> metadata.getImportedKeys(catalog, schema, table),
                "FKCOLUMN_NAME",
                "PKTABLE_NAME",
                "PKCOLUMN_NAME");
    }

    /** Each column of an index, as {@code index column}. */
    static List<String> indexes(Scratch database, String table) {
        return list(
                database,
                (metadata, catalog, schema) -> metadata.getIndexInfo(catalog, schema, table, false, true),
                "INDEX_NAME",
                "COLUMN_NAME");
    }

    /** The columns, indexes and foreign keys, for comparing a table with itself. */
    static List<String> definition(Scratch database, String table) {
        return Stream.of(
                        list(
                                database,
                                (metadata, catalog, schema) -> metadata.getColumns(catalog, schema, table, "%"),
                                "COLUMN_NAME",
                                "TYPE_NAME",
                                "COLUMN_SIZE",
                                "IS_NULLABLE",
                                "COLUMN_DEF",
                                "IS_AUTOINCREMENT"),
                        indexes(database, table),
                        list(
                                database,
                                (metadata, catalog, schema) -> metadata.getImportedKeys(catalog, schema, table),
                                "FK_NAME",
                                "FKCOLUMN_NAME",
                                "PKTABLE_NAME",
                                "DELETE_RULE"))
                .flatMap(List::stream)
                .toList();
    }

    private interface Question {
        ResultSet ask(DatabaseMetaData metadata, String catalog, String schema) throws SQLException;
    }

    private static List<String> list(Scratch database, Question question, String... labels) {
        Connection connection = database.connection();
        try (ResultSet results =
                question.ask(connection.getMetaData(), connection.getCatalog(), connection.getSchema())) {
            List<String> lines = new ArrayList<>();
            while (results.next()) {
                StringJoiner line = new StringJoiner(" ");
                for (String label : labels) {
                    line.add(results.getString(label));
                }
                lines.add(line.toString());
            }
            return lines.stream().sorted().toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
