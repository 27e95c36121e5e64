package io.drover.dialect.oracle;

import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Gives a column another type. MODIFY refuses a column that an index computes from (ORA-30556), and another kind of
 * type for a column that has values (ORA-01439). One PL/SQL block works round both, so the server finishes the work
 * even if Drover is killed.
 */
record ColumnChange(OracleDdl ddl, Syntax syntax, Table table, Column present, Column wanted) {
    /** A BINARY_DOUBLE tells apart all numbers of so many digits. */
    private static final int DOUBLE_DIGITS = 15;

    /** MODIFY keeps what it does not name, and refuses a NULL for a column that already allows it. */
    List<String> statements() {
        boolean retypes = !wanted.declaration().equals(present.declaration());
        String changes =
                (retypes ? " " + wanted.declaration() : "") + (wanted.nullable() && !present.nullable() ? " NULL" : "");
        if (changes.isEmpty()) {
            return List.of();
        }
        String modify = alter("MODIFY (" + column() + changes + ")");
        Optional<String> conversion = conversion().filter(it -> canBeReplaced());
        if (!retypes || (conversion.isEmpty() && !mayBeInExpression())) {
            return List.of(modify);
        }
        Map<String, String> values = new HashMap<>(Map.of(
                "owner", syntax.string(table.name().schema()),
                "table", syntax.string(table.name().name()),
                "column", syntax.string(present.name()),
                "quoted_column", syntax.string(column()),
                "modify", syntax.string(modify)));
        values.put("change", conversion.isPresent() ? replacement(conversion.get(), values) : fill("modify", values));
        return List.of(fill("change_column", values));
    }

    /** The expression for the column's values in the wanted type, if that is of another kind and holds them exactly. */
    private Optional<String> conversion() {
        boolean isFixedPoint = present.kind() == Kind.INTEGER
                || (present.kind() == Kind.DECIMAL && !present.type().isUnbounded());
        int scale = present.type().scale();
        int digits = present.kind() == Kind.INTEGER
                ? Digits.of(present.declaration()).orElseThrow().precision()
                : present.type().size();
        if (wanted.kind() == Kind.DOUBLE
                && (present.kind() == Kind.FLOAT || (isFixedPoint && digits <= DOUBLE_DIGITS))) {
            return Optional.of("TO_BINARY_DOUBLE(" + column() + ")");
        }
        if (wanted.kind() == Kind.TEXT && isFixedPoint) {
            // By itself Oracle prints no zero before the point, and none at the end.
            String model = "FM" + "9".repeat(Math.max(0, digits - scale - 1)) + "0." + "0".repeat(scale);
            return Optional.of("TO_CHAR(" + column() + (scale == 0 ? "" : ", '" + model + "'") + ")");
        }
        return Optional.empty();
    }

    /** Copying the values would fire a table's triggers, and a shadow table is written to meanwhile. */
    private boolean canBeReplaced() {
        return present.identity() == null && table.findColumn(Shadow.BATCH).isEmpty() && !table.hasTriggers();
    }

    private boolean mayBeInExpression() {
        return table.extras().stream().anyMatch(extra -> extra.startsWith("expression index "))
                || table.indexes().stream()
                        .filter(index -> index.columns().contains(present.name()))
                        .anyMatch(index -> Storage.of(present) == Storage.TIMESTAMP_TZ
                                || OracleDdl.skipsPartlyNullRows(table, index)
                                || index.parts().stream().anyMatch(Index.Part::descending));
    }

    /** Fills a new column, and gives it the old one's name. */
    private String replacement(String conversion, Map<String, String> common) {
        String name = syntax.quote(table.name());
        String copy = syntax.quote(syntax.distinctName("drover_new", present.name()));
        List<String> filling = new ArrayList<>();
        filling.add(alter("ADD (" + copy + " " + wanted.declaration() + ")"));
        filling.add("UPDATE " + name + " SET " + copy + " = " + conversion);
        ddl.defaultOf(wanted).ifPresent(value -> filling.add(alter("MODIFY (" + copy + " DEFAULT " + value + ")")));
        if (!wanted.nullable()) {
            filling.add(alter("MODIFY (" + copy + " NOT NULL)"));
        }
        if (!wanted.comment().isEmpty()) {
            filling.add("COMMENT ON COLUMN " + name + "." + copy + " IS " + syntax.string(wanted.comment()));
        }
        Map<String, String> values = new HashMap<>(common);
        values.put("not_null_constraints", present.nullable() ? "0" : "1");
        values.put(
                "fill",
                filling.stream()
                        .map(statement -> "EXECUTE IMMEDIATE " + syntax.string(statement) + ";")
                        .collect(Collectors.joining("\n    ")));
        // Unlike DROP COLUMN, SET UNUSED rewrites no row, and works on a compressed table.
        values.put("remove_old", syntax.string(alter("SET UNUSED (" + column() + ")")));
        values.put("remove_new", syntax.string(alter("SET UNUSED (" + copy + ")")));
        values.put("rename", syntax.string(alter("RENAME COLUMN " + copy + " TO " + column())));
        return fill("replace_column", values);
    }

    private static String fill(String name, Map<String, String> values) {
        return OracleDdl.SQL.fill(name, values);
    }

    private String column() {
        return syntax.quote(present.name());
    }

    private String alter(String clause) {
        return "ALTER TABLE " + syntax.quote(table.name()) + " " + clause;
    }
}
