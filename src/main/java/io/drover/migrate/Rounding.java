package io.drover.migrate;

import io.drover.model.DroverException;
import io.drover.model.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a query in which DuckDB would round decimals unasked. It does so where two meet, as in COALESCE, CASE or
 * UNION, and 38 digits hold not both; and in a recursion, which keeps the types of its first step.
 */
final class Rounding {

    private Rounding() {}

    static void refuseIn(Workspace workspace, String query) {
        Set<String> written = casts(workspace, "json_serialize_sql", query).stream()
                .map(Rounding::place)
                .collect(Collectors.toSet());
        for (Map<?, ?> cast : casts(workspace, "json_serialize_plan", query)) {
            if (cast.get("children") instanceof List<?> children && children.get(0) instanceof Map<?, ?> operand) {
                // A cast that DuckDB adds takes its operand's place in the text.
                boolean isAsked = written.contains(place(cast)) && !place(cast).equals(place(operand));
                if (!isAsked && isExact(cast) && scale(cast) < scale(operand)) {
                    throw new DroverException("DuckDB would round a decimal of the query from " + scale(operand)
                            + " places to " + scale(cast)
                            + ", to give it the type of another value: cast both to one DECIMAL.");
                }
            }
        }
    }

    private static List<Map<?, ?>> casts(Workspace workspace, String serializer, String query) {
        String sql = "SELECT " + serializer + "(" + Workspace.literal(query) + ", skip_null := true) AS tree";
        return nodes(Json.read(workspace.one(sql).text("tree")))
                .filter(node -> "OPERATOR_CAST".equals(node.get("type")))
                .toList();
    }

    private static Stream<Map<?, ?>> nodes(@Nullable Object part) {
        if (part instanceof Map<?, ?> node) {
            return Stream.concat(Stream.of(node), node.values().stream().flatMap(Rounding::nodes));
        }
        return part instanceof List<?> items ? items.stream().flatMap(Rounding::nodes) : Stream.empty();
    }

    private static String place(Map<?, ?> expression) {
        return String.valueOf(expression.get("query_location"));
    }

    private static boolean isExact(Map<?, ?> expression) {
        return expression.get("return_type") instanceof Map<?, ?> type
                && String.valueOf(type.get("id")).matches("DECIMAL|INTEGER|.*INT");
    }

    private static int scale(Map<?, ?> expression) {
        return expression.get("return_type") instanceof Map<?, ?> type
                        && type.get("type_info") instanceof Map<?, ?> info
                        && info.get("scale") instanceof Number scale
                ? scale.intValue()
                : 0;
    }
}
