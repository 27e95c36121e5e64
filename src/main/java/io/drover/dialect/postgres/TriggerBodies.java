package io.drover.dialect.postgres;

import static io.drover.dialect.postgres.PostgresCapture.SQL;

import io.drover.dialect.Row;
import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The PL/pgSQL that fills one shadow table. It logs a row's image if it can, else its key, and else records a gap. */
final class TriggerBodies {
    private static final String OLD = "OLD";
    private static final String NEW = "NEW";

    private final Syntax syntax;
    private final Shadow shadow;
    private final Row facts;

    /** The facts are the table's row of the query {@code tables}. */
    TriggerBodies(Syntax syntax, Shadow shadow, Row facts) {
        this.syntax = syntax;
        this.shadow = shadow;
        this.facts = facts;
    }

    String of(String event) {
        if (event.equals("truncate")) {
            return SQL.fill("truncate", Map.of("record_gap", recordGap()));
        }
        String row = event.equals("delete") ? OLD : NEW;
        String mayInsert = SQL.fill("may_insert", Map.of("shadow_path", syntax.string(syntax.quote(shadow.name()))));
        String checkKey = "has_key := " + fit(row, shadow.key()) + "\n      AND " + mayInsert + ";";
        if (event.equals("update")) {
            String same = "pg_catalog.record_image_eq(ROW(" + fields(OLD, shadow.key()) + "), ROW("
                    + fields(NEW, shadow.key()) + "))";
            checkKey += "\n    same_key := " + replanned(same) + ";";
        }
        return SQL.fill(
                "row_trigger",
                Map.of(
                        "types",
                        typesDigest(),
                        "shadow",
                        syntax.quote(shadow.name()),
                        "declare_image",
                        shadow.images() ? "has_image boolean; shape bigint := " + shadow.shape() + ";" : "",
                        "check_key",
                        checkKey,
                        "log_image",
                        shadow.images() ? logImage(event, row) : "",
                        "log_key",
                        log(event, false),
                        "record_gap",
                        recordGap()));
    }

    /** A session keeps the types that the shadow table's columns had at its first call, until the function is replaced. */
    private String typesDigest() {
        return Names.digest(shadow.kept().stream().map(PostgresCapture::widest).collect(Collectors.joining(",")), 8);
    }

    private String logImage(String event, String row) {
        // Another trigger may have changed the row again, and had that logged first.
        String stillCurrent = row.equals(NEW) ? "\n      " + SQL.fill("still_current", Map.of()) : "";
        return SQL.fill(
                "log_image",
                Map.of(
                        "check_image",
                        "has_image := " + fit(row, shadow.kept()) + ";" + stillCurrent,
                        "log",
                        log(event, true)));
    }

    private String recordGap() {
        TableName gaps = Shadow.gapTable(syntax, shadow.name());
        return SQL.fill(
                "record_gap",
                Map.of(
                        "gaps_name", syntax.string(gaps.name()),
                        "schema_name", syntax.string(gaps.schema()),
                        "gaps_path", syntax.string(syntax.quote(gaps))));
    }

    /** Whether each column's shadow column is of the type that the two have in common. Any value can become text. */
    private String fit(String row, List<Column> columns) {
        return replanned(columns.stream()
                .map(column -> SQL.fill(
                        "fits",
                        Map.of(
                                "shadow", syntax.quote(shadow.name()),
                                "column", syntax.quote(Shadow.nameOf(syntax, column)),
                                "field",
                                        fields(row, List.of(column))
                                                + (PostgresCapture.isLoggedAsText(column) ? "::pg_catalog.text" : ""))))
                .collect(Collectors.joining("\n      AND ")));
    }

    /** Mentions both tables, or a session would keep its plan for a column's former type. */
    private String replanned(String value) {
        return SQL.fill(
                "replanned",
                Map.of(
                        "oid", facts.text("oid"),
                        "shadow_path", syntax.string(syntax.quote(shadow.name())),
                        "value", value));
    }

    private String log(String event, boolean images) {
        // Where uniqueness is checked late, another row may have taken the key before this one leaves it.
        String departure = facts.flag("defers_uniqueness") ? "0" : "shape";
        return switch (event) {
            case "insert" -> insert("I", NEW, images, "shape");
            case "delete" -> insert("D", OLD, images, "shape");
            default ->
                SQL.fill(
                        "log_update",
                        Map.of(
                                "updated", insert("U", NEW, images, "shape"),
                                "deleted", insert("D", OLD, images, departure),
                                "inserted", insert("I", NEW, images, "shape")));
        };
    }

    private String insert(String operation, String row, boolean images, String shape) {
        List<Column> columns = images ? shadow.kept() : shadow.key();
        List<String> names = new ArrayList<>(List.of(Shadow.OPERATION));
        List<String> values = new ArrayList<>(List.of(replanned(syntax.string(operation)), fields(row, columns)));
        columns.forEach(column -> names.add(Shadow.nameOf(syntax, column)));
        if (images) {
            names.add(Shadow.SHAPE);
            values.add(shape);
            if (operation.equals("U")) {
                columns.forEach(column -> names.add(Shadow.beforeName(syntax, column)));
                values.add(fields(OLD, columns));
            }
        }
        return "INSERT INTO " + syntax.quote(shadow.name()) + " (" + syntax.quoteAll(names) + ")\n      VALUES ("
                + String.join(", ", values) + ");";
    }

    private String fields(String row, List<Column> columns) {
        return columns.stream()
                .map(column -> row + "." + syntax.quote(column.name()))
                .collect(Collectors.joining(", "));
    }
}
