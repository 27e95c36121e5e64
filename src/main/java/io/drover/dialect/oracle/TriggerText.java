package io.drover.dialect.oracle;

import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The text of one table's trigger. */
record TriggerText(Syntax syntax, Shadow shadow) {

    /** All of CREATE TRIGGER that follows the name. */
    String of(boolean images) {
        Map<String, String> values = new HashMap<>();
        values.put("table", syntax.quote(shadow.table().name()));
        values.put("shadow", syntax.quote(shadow.name()));
        values.put("same_key", shadow.key().stream().map(this::unchanged).collect(Collectors.joining(" AND ")));
        values.put("key_columns", list(shadow.key(), this::inShadow));
        values.put("old_key", list(shadow.key(), this::before));
        values.put("new_key", list(shadow.key(), this::after));
        values.put("keys", OracleCapture.SQL.fill("keys", values));
        if (!images) {
            return OracleCapture.SQL.fill("keys_trigger", values);
        }
        values.put("shape", Long.toString(shadow.shape()));
        values.put("columns", list(shadow.kept(), this::inShadow));
        values.put("before_columns", list(shadow.kept(), column -> syntax.quote(Shadow.beforeName(syntax, column))));
        values.put("old_row", list(shadow.kept(), this::before));
        values.put("new_row", list(shadow.kept(), this::after));
        return OracleCapture.SQL.fill("images_trigger", values);
    }

    /** The writer's session may compare text without regard to case, and moments are equal at any offset. */
    private String unchanged(Column column) {
        String equal = switch (Storage.of(column)) {
            case CHAR, VARCHAR2, NCHAR, NVARCHAR2 -> "UTL_RAW.CAST_TO_RAW(%1$s) = UTL_RAW.CAST_TO_RAW(%2$s)";
            case TIMESTAMP_TZ -> "%1$s = %2$s AND TO_CHAR(%1$s, 'TZH:TZM') = TO_CHAR(%2$s, 'TZH:TZM')";
            default -> "%1$s = %2$s";
        };
        return ("(" + equal + " OR %1$s IS NULL AND %2$s IS NULL)").formatted(before(column), after(column));
    }

    private String before(Column column) {
        return ":OLD." + syntax.quote(column.name());
    }

    private String after(Column column) {
        return ":NEW." + syntax.quote(column.name());
    }

    private String inShadow(Column column) {
        return syntax.quote(Shadow.nameOf(syntax, column));
    }

    /** SQL*Plus reads no line of over 2,499 characters. */
    private static String list(List<Column> columns, Function<Column, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(",\n      "));
    }
}
