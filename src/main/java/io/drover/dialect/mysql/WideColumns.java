package io.drover.dialect.mysql;

import io.drover.dialect.Types;
import io.drover.model.Column;
import io.drover.model.Kind;
import io.drover.model.ValueType;

/** Types that take any value of a column, even after it has been widened. */
final class WideColumns {
    private static final int SPARE_SCALE = 30;

    private final Types types;
    private final Flavor flavor;

    WideColumns(Types types, Flavor flavor) {
        this.types = types;
        this.flavor = flavor;
    }

    /** Text is in utf8mb4, unless its own character set has more. */
    Column column(Column column, String name) {
        String declaration = declaration(column);
        Column wide = Column.of(name, types.parse(declaration), declaration);
        if (column.kind() != Kind.TEXT) {
            return wide;
        }
        return wide.withCollation(
                Storage.of(column).mayLeaveUnicode()
                        ? column.collation()
                        : MySqlTypes.collation(flavor.exactCollation()));
    }

    /** The type of a trigger's variable, which compares as the column does and so can use an index on it. */
    String variable(Column column) {
        if (column.kind() != Kind.TEXT) {
            return declaration(column);
        }
        String collation = column.collation().name();
        return declaration(column) + " CHARACTER SET " + Storage.of(column).charset()
                + (collation.isEmpty() ? "" : " COLLATE " + collation);
    }

    private String declaration(Column column) {
        return switch (column.kind()) {
            case INTEGER -> "bigint";
            case DECIMAL -> decimal(column);
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case TEXT -> "longtext";
            case BINARY -> "longblob";
            case TIME -> "time(6)";
            case TIMESTAMP -> "datetime(6)";
            // MySQL changes a moment's precision by way of the session's wall clock, on which an hour may repeat.
            case INSTANT -> flavor.isMariaDb() ? "timestamp(6)" : column.declaration();
            default -> column.declaration();
        };
    }

    private static String decimal(Column column) {
        ValueType type = column.type();
        int spare = Math.min(SPARE_SCALE, MySqlTypes.DECIMAL_DIGITS - (type.size() - type.scale()));
        int scale = Storage.of(column).base().equals("decimal") ? Math.max(type.scale(), spare) : 0;
        return "decimal(" + MySqlTypes.DECIMAL_DIGITS + "," + scale + ")";
    }
}
