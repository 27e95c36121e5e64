package io.drover.dialect.mysql;

import static java.util.stream.Collectors.groupingBy;

import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.dialect.Types;
import io.drover.model.Collation;
import io.drover.model.Column;
import io.drover.model.ForeignKey.Action;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The foreign keys that write to their child, read with three queries for each schema that they lead to. */
final class CascadeLinks {

    /** @param index the parent's index that the key refers to, or empty if the catalog does not say */
    record Link(
            TableName child,
            List<Column> columns,
            TableName parent,
            List<Column> parentColumns,
            String index,
            Action onDelete,
            Action onUpdate) {}

    private record Key(TableName child, Row rules, List<Row> parts) {
        TableName parent() {
            Row part = parts.get(0);
            return new TableName(part.text("referenced_table_schema"), part.text("referenced_table_name"));
        }
    }

    private final Sql.Source source;
    private final Syntax syntax;
    private final Types types;
    private final Set<String> schemasRead = new HashSet<>();
    private final Map<TableName, List<Key>> keys = new HashMap<>();
    private final Map<TableName, Map<String, Column>> columns = new HashMap<>();

    CascadeLinks(Sql.Source source, Syntax syntax, Types types, List<TableName> captured) throws SQLException {
        this.source = source;
        this.syntax = syntax;
        this.types = types;
        Set<TableName> linked = new HashSet<>();
        for (TableName table : captured) {
            keysAbove(table).forEach(key -> linked.addAll(List.of(key.child(), key.parent())));
        }
        for (var schema : linked.stream().collect(groupingBy(TableName::schema)).entrySet()) {
            for (Row row : query("columns", schema.getKey(), schema.getValue())) {
                columns.computeIfAbsent(new TableName(schema.getKey(), row.text("table_name")), it -> new HashMap<>())
                        .put(Names.lower(row.text("column_name")), column(row));
            }
        }
    }

    /** The links by which a change can reach a table, in an order that is the same each time. */
    List<Link> above(TableName table) throws SQLException {
        List<Link> links = new ArrayList<>();
        for (Key key : keysAbove(table)) {
            if (isVisible(key)) {
                links.add(new Link(
                        key.child(),
                        columnsOf(key.child(), key, "column_name"),
                        key.parent(),
                        columnsOf(key.parent(), key, "referenced_column_name"),
                        key.rules().text("unique_constraint_name"),
                        action(key.rules().text("delete_rule")),
                        action(key.rules().text("update_rule"))));
            }
        }
        return links;
    }

    /** The ancestors that the catalog does not show: they were dropped, or the login has no right to them. */
    List<TableName> unseenAbove(TableName table) throws SQLException {
        return keysAbove(table).stream()
                .filter(key -> !isVisible(key))
                .map(Key::parent)
                .distinct()
                .toList();
    }

    private boolean isVisible(Key key) {
        return columnsOf(key.child(), key, "column_name").size() == key.parts().size()
                && columnsOf(key.parent(), key, "referenced_column_name").size()
                        == key.parts().size();
    }

    private List<Column> columnsOf(TableName table, Key key, String label) {
        Map<String, Column> known = columns.getOrDefault(table, Map.of());
        return key.parts().stream()
                .map(part -> known.get(Names.lower(part.text(label))))
                .filter(Objects::nonNull)
                .toList();
    }

    private List<Key> keysAbove(TableName table) throws SQLException {
        List<Key> found = new ArrayList<>();
        List<TableName> tables = new ArrayList<>(List.of(table));
        for (int i = 0; i < tables.size(); i++) {
            if (schemasRead.add(tables.get(i).schema())) {
                readKeys(tables.get(i).schema());
            }
            for (Key key : keys.getOrDefault(tables.get(i), List.of())) {
                found.add(key);
                if (!tables.contains(key.parent())) {
                    tables.add(key.parent());
                }
            }
        }
        return found;
    }

    private void readKeys(String schema) throws SQLException {
        List<Row> rules = new ArrayList<>(query("rules", schema, List.of()));
        if (rules.isEmpty()) {
            return;
        }
        rules.sort(Comparator.comparing(row -> row.text("constraint_name")));
        List<TableName> children = rules.stream()
                .map(row -> new TableName(schema, row.text("table_name")))
                .distinct()
                .toList();
        Map<List<String>, List<Row>> parts =
                query("parts", schema, children).stream().collect(groupingBy(CascadeLinks::keyName));
        for (Row row : rules) {
            TableName child = new TableName(schema, row.text("table_name"));
            List<Row> own = parts.get(keyName(row));
            if (own != null) {
                keys.computeIfAbsent(child, it -> new ArrayList<>()).add(new Key(child, row, own));
            }
        }
    }

    private static List<String> keyName(Row row) {
        return List.of(row.text("table_name"), row.text("constraint_name"));
    }

    private List<Row> query(String name, String schema, Collection<TableName> tables) throws SQLException {
        String names = CaptureSql.join(tables, ", ", table -> syntax.string(table.name()));
        return source.query(CaptureSql.fill(name, Map.of("schema", syntax.string(schema), "tables", names)));
    }

    private Column column(Row row) {
        String declaration = MySqlCatalog.declaration(row);
        return Column.of(row.text("column_name"), types.parse(declaration), declaration)
                .withCollation(row.optional("collation_name")
                        .map(MySqlTypes::collation)
                        .orElse(Collation.EXACT));
    }

    private static Action action(String rule) {
        return switch (rule) {
            case "CASCADE" -> Action.CASCADE;
            case "SET NULL" -> Action.SET_NULL;
            default -> Action.NO_ACTION;
        };
    }
}
