package io.drover.dialect.postgres;

import static io.drover.dialect.postgres.PostgresCapture.SQL;

import io.drover.dialect.Row;
import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The PL/pgSQL that fills one shadow table. It copies a row's columns into variables, and inserts those. */
final class TriggerBodies {
    private static final String OLD = "old_";
    private static final String NEW = "new_";

    private final Syntax syntax;
    private final Shadow shadow;
    private final List<Column> kept;
    private final String oid;
    private final Map<String, String> parts = new HashMap<>();

    /** The facts are the table's row of the query {@code tables}. */
    TriggerBodies(Syntax syntax, Shadow shadow, Row facts) {
        this.syntax = syntax;
        this.shadow = shadow;
        this.kept = shadow.kept();
        this.oid = facts.text("oid");
        String shape = shadow.images() ? "shape bigint := " + shadow.shape() + ";" : "";
        // Another trigger may have changed the row again, and had that logged first.
        List<String> stillCurrent = List.of(SQL.fill("still_current", Map.of()));
        parts.put("only", facts.flag("is_partitioned") ? "" : "ONLY");
        parts.put("declare_old", declare(OLD));
        parts.put("declare_new", declare(NEW));
        parts.put("declare_shape", shape);
        parts.put("old_key", variables(OLD, shadow.key()));
        parts.put("new_key", variables(NEW, shadow.key()));
        parts.put("read_old", read(Map.of(OLD, "OLD"), List.of()));
        parts.put("read_gone", read(Map.of(OLD, "gone"), List.of()));
        parts.put("read_new", read(Map.of(NEW, "NEW"), stillCurrent));
        parts.put("read_both", read(new TreeMap<>(Map.of(OLD, "OLD", NEW, "NEW")), stillCurrent));
        parts.put("log_insert", log("I", NEW, "shape"));
        parts.put("log_update", log("U", NEW, "shape"));
        parts.put("log_delete", log("D", OLD, "shape"));
        // Where uniqueness is checked late, another row may have taken the key before this one leaves it.
        parts.put("log_departure", log("D", OLD, facts.flag("defers_uniqueness") ? "0" : "shape"));
    }

    String of(String event) {
        return SQL.fill(event, parts);
    }

    private String declare(String side) {
        return kept.stream()
                .map(column -> variable(side, column) + " " + syntax.quote(shadow.name()) + "."
                        + syntax.quote(Shadow.nameOf(syntax, column)) + "%TYPE;")
                .collect(Collectors.joining("\n  "));
    }

    /** The key is read apart from the rest of an image, so that it survives the loss of any other column. */
    private String read(Map<String, String> records, List<String> checksOfImage) {
        String key = guarded(assignments(records, shadow.key()), shadow.images() ? "shape := 0;" : "NULL;");
        if (!shadow.images()) {
            return key;
        }
        List<String> rest = new ArrayList<>(assignments(
                records, kept.stream().filter(column -> !isKey(column)).toList()));
        rest.addAll(checksOfImage);
        return rest.isEmpty() ? key : key + "\n  " + guarded(rest, "shape := 0;");
    }

    /** Each mentions the table, or a session would keep its plan for a column's former type. */
    private List<String> assignments(Map<String, String> records, List<Column> columns) {
        List<String> statements = new ArrayList<>();
        records.forEach((side, record) -> columns.forEach(column -> statements.add(SQL.fill(
                "assignment",
                Map.of(
                        "variable",
                        variable(side, column),
                        "oid",
                        oid,
                        "field",
                        record + "." + syntax.quote(column.name()))))));
        return statements;
    }

    private static String guarded(List<String> statements, String otherwise) {
        return SQL.fill("read", Map.of("assignments", String.join("\n    ", statements), "otherwise", otherwise));
    }

    private String log(String operation, String side, String shape) {
        List<String> names = new ArrayList<>(List.of(Shadow.OPERATION));
        List<String> values = new ArrayList<>(List.of(syntax.string(operation), variables(side, kept)));
        kept.forEach(column -> names.add(Shadow.nameOf(syntax, column)));
        if (shadow.images()) {
            names.add(Shadow.SHAPE);
            values.add(shape);
            if (operation.equals("U")) {
                kept.forEach(column -> names.add(Shadow.beforeName(syntax, column)));
                values.add(variables(OLD, kept));
            }
        }
        return "INSERT INTO " + syntax.quote(shadow.name()) + " (" + syntax.quoteAll(names) + ") VALUES ("
                + String.join(", ", values) + ");";
    }

    private boolean isKey(Column column) {
        return shadow.key().stream().anyMatch(part -> part.name().equals(column.name()));
    }

    private String variables(String side, List<Column> columns) {
        return columns.stream().map(column -> variable(side, column)).collect(Collectors.joining(", "));
    }

    private String variable(String side, Column column) {
        return side + (kept.stream().map(Column::name).toList().indexOf(column.name()) + 1);
    }
}
