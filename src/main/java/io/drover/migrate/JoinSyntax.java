package io.drover.migrate;

import io.drover.model.Column;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What DuckDB's own parser finds in a query that it is to run. */
final class JoinSyntax {

    private final Set<TableName> tables = new LinkedHashSet<>();
    private final Set<String> ownNames = new HashSet<>();
    private final Set<String> words = new HashSet<>();
    private final boolean ordered;
    private boolean takesAnyColumn;
    private boolean recursive;

    JoinSyntax(Workspace workspace, String query) {
        String json = workspace
                .one("SELECT json_serialize_sql(" + Workspace.literal(query)
                        + ", skip_null := true, skip_empty := true) AS tree")
                .text("tree");
        Map<?, ?> tree = (Map<?, ?>) Objects.requireNonNull(Json.read(json));
        if (!(tree.get("statements") instanceof List<?> statements) || statements.size() != 1) {
            String cause = "parser".equals(tree.get("error_type"))
                    ? String.valueOf(tree.get("error_message"))
                    : "it is not one SELECT";
            throw Workspace.failure(new SQLException(cause));
        }
        visit(tree);
        this.ordered = statements.get(0) instanceof Map<?, ?> statement
                && statement.get("node") instanceof Map<?, ?> node
                && node.get("modifiers") instanceof List<?> modifiers
                && modifiers.stream()
                        .anyMatch(it ->
                                it instanceof Map<?, ?> modifier && "ORDER_MODIFIER".equals(modifier.get("type")));
    }

    private void visit(@Nullable Object part) {
        if (part instanceof String word) {
            words.add(Names.lower(word));
        } else if (part instanceof List<?> items) {
            items.forEach(this::visit);
        } else if (part instanceof Map<?, ?> node) {
            String type = String.valueOf(node.get("type"));
            if (type.equals("BASE_TABLE")) {
                tables.add(new TableName(
                        Objects.toString(node.get("schema_name"), ""), String.valueOf(node.get("table_name"))));
            }
            if (node.get("cte_map") instanceof Map<?, ?> with && with.get("map") instanceof List<?> entries) {
                entries.forEach(entry -> ownNames.add(Names.lower(String.valueOf(((Map<?, ?>) entry).get("key")))));
            }
            recursive |= type.equals("RECURSIVE_CTE_NODE");
            takesAnyColumn |= Set.of("STAR", "POSITIONAL_REFERENCE", "PIVOT").contains(type)
                    || "NATURAL".equals(node.get("ref_type"))
                    || (node.containsKey("column_name_alias") && !type.equals("SUBQUERY"));
            node.values().forEach(this::visit);
        }
    }

    /** Those that it names. The schema is empty where it gives none. */
    Set<TableName> tables() {
        return tables;
    }

    /** Whether a WITH clause gives this name a meaning. */
    boolean defines(TableName table) {
        return table.schema().isEmpty() && ownNames.contains(Names.lower(table.name()));
    }

    boolean mayUse(Column column) {
        return takesAnyColumn || words.contains(Names.lower(column.name()));
    }

    boolean isOrdered() {
        return ordered;
    }

    boolean isRecursive() {
        return recursive;
    }
}
