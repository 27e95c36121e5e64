package io.drover.dialect.h2;

import io.drover.dialect.Declaration;
import io.drover.dialect.Token;
import io.drover.dialect.Types;
import io.drover.model.Column;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Table;
import io.drover.model.ValueType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** H2's types. Enums, intervals, geometries and times with a zone travel as their text. */
final class H2Types extends Types {
    static final int FRACTION_DIGITS = 9;
    private static final int MOST_DIGITS = 100_000;
    private static final int LONGEST_VALUE = 1_000_000_000;
    private static final int LONGEST_INTERVAL_OR_TIME = 80;

    /** Types that cannot be compared, or not in the order of their text. */
    private static final Pattern UNSORTED =
            Pattern.compile("(enum|interval|geometry|time with time zone|.*large object|[cb]lob).*");

    private final boolean ignoresCase;
    private final boolean emptyIsNull;

    /**
     * The types of one database.
     *
     * @param ignoresCase whether its IGNORECASE setting makes each new VARCHAR ignore case
     * @param emptyIsNull whether it is in Oracle's compatibility mode
     */
    H2Types(boolean ignoresCase, boolean emptyIsNull) {
        this.ignoresCase = ignoresCase;
        this.emptyIsNull = emptyIsNull;
    }

    static boolean sortsAsItsValues(Column column) {
        return !UNSORTED.matcher(Declaration.parse(column.declaration()).name()).matches();
    }

    static boolean isEnum(Column column) {
        return Declaration.parse(column.declaration()).name().equals("enum");
    }

    static boolean isDecfloat(Column column) {
        return Declaration.parse(column.declaration()).name().equals("decfloat");
    }

    @Override
    public ValueType parse(String declaration) {
        Declaration type = Declaration.parse(declaration);
        if (type.name().contains(" array")) {
            return ValueType.of(Kind.UNSUPPORTED);
        }
        return switch (type.name().startsWith("interval") ? "interval" : type.name()) {
            case "boolean", "bool", "bit" -> ValueType.of(Kind.BOOLEAN);
            case "tinyint" -> ValueType.integer(8);
            case "smallint" -> ValueType.integer(16);
            case "integer", "int" -> ValueType.integer(32);
            case "bigint" -> ValueType.integer(64);
            case "numeric", "decimal", "dec" ->
                ValueType.decimal(Math.max(type.number(0, MOST_DIGITS), type.number(1, 0)), type.number(1, 0));
            case "decfloat" -> ValueType.of(Kind.DECIMAL);
            case "real" -> ValueType.of(Kind.FLOAT);
            case "double precision", "double" -> ValueType.of(Kind.DOUBLE);
            case "float" -> ValueType.of(type.number(0, 53) <= 24 ? Kind.FLOAT : Kind.DOUBLE);
            case "character", "char" -> text(type.number(0, 1)).padded();
            case "character varying",
                    "varchar",
                    "varchar_ignorecase",
                    "varchar_casesensitive",
                    "text",
                    "character large object",
                    "clob" -> text(type.number(0, 0));
            case "enum" ->
                text(labels(declaration).stream().mapToInt(String::length).max().orElse(0));
            case "interval", "time with time zone" -> text(LONGEST_INTERVAL_OR_TIME);
            case "geometry" -> text(0);
            case "json" -> ValueType.of(Kind.JSON);
            case "uuid" -> ValueType.of(Kind.UUID);
            case "binary" -> ValueType.binary(type.number(0, 1)).padded();
            case "binary varying", "varbinary", "binary large object", "blob" -> ValueType.binary(type.number(0, 0));
            case "date" -> ValueType.of(Kind.DATE);
            case "time", "time without time zone" -> ValueType.temporal(Kind.TIME, type.number(0, 0));
            case "timestamp", "timestamp without time zone", "datetime" ->
                ValueType.temporal(Kind.TIMESTAMP, type.number(0, 6));
            case "timestamp with time zone" -> ValueType.temporal(Kind.OFFSET_TIMESTAMP, type.number(0, 6));
            default -> ValueType.of(Kind.UNSUPPORTED);
        };
    }

    private static ValueType text(int length) {
        return ValueType.text(length, ValueType.Unit.UTF16_UNITS);
    }

    static List<String> labels(String enumDeclaration) {
        return Token.split(H2Expressions.withoutEscapes(enumDeclaration)).stream()
                .filter(token -> token.type() == Token.Type.STRING)
                .map(Token::text)
                .toList();
    }

    @Override
    public String declare(ValueType type) {
        String digits = "(" + Math.min(FRACTION_DIGITS, type.scale()) + ")";
        return switch (type.kind()) {
            case BOOLEAN -> "BOOLEAN";
            case INTEGER -> declareInteger(type.signedBits());
            case DECIMAL -> declareDecimal(type);
            case FLOAT -> "REAL";
            case DOUBLE -> "DOUBLE PRECISION";
            case TEXT -> declareText(type);
            // H2's JSON respells the text that it is given.
            case JSON, XML, UNSUPPORTED -> declareText(text(0));
            case UUID -> "UUID";
            case BINARY -> sized(type.fixed() ? "BINARY" : "VARBINARY", type.size(), "VARBINARY");
            case DATE -> "DATE";
            case TIME -> "TIME" + digits;
            case TIMESTAMP -> "TIMESTAMP" + digits;
            case INSTANT, OFFSET_TIMESTAMP -> "TIMESTAMP" + digits + " WITH TIME ZONE";
        };
    }

    private static String declareInteger(int bits) {
        return bits <= 8 ? "TINYINT" : bits <= 16 ? "SMALLINT" : bits <= 32 ? "INTEGER" : "BIGINT";
    }

    /** A NUMERIC without a precision has no digits after the point. */
    private static String declareDecimal(ValueType type) {
        int scale = Math.max(0, type.scale());
        int precision = Math.max(scale, type.size() - Math.min(0, type.scale()));
        return type.isUnbounded() || precision > MOST_DIGITS ? "DECFLOAT" : "NUMERIC(" + precision + "," + scale + ")";
    }

    /** A character may take two of H2's units. A CHAR that wide would pad every value, so it becomes a VARCHAR. */
    private String declareText(ValueType type) {
        String varchar = ignoresCase ? "VARCHAR_CASESENSITIVE" : "VARCHAR";
        return type.unit() == ValueType.Unit.CHARACTERS
                ? sized(varchar, 2L * type.size(), varchar)
                : sized(type.fixed() ? "CHAR" : varchar, type.size(), varchar);
    }

    private static String sized(String name, long length, String unbounded) {
        return length == 0 || length > LONGEST_VALUE ? unbounded : name + "(" + length + ")";
    }

    @Override
    public String redeclare(Column column) {
        return ignoresCase && column.declaration().startsWith("CHARACTER VARYING") && column.kind() == Kind.TEXT
                ? declare(column.type())
                : column.declaration();
    }

    @Override
    public int maxFractionDigits() {
        return FRACTION_DIGITS;
    }

    @Override
    public boolean storesEmptyAsNull() {
        return emptyIsNull;
    }

    /** Each of these is a value that H2 would change without a word. */
    @Override
    public Optional<Limit> limit(Column column) {
        Declaration type = Declaration.parse(column.declaration());
        if (column.kind() == Kind.FLOAT || column.kind() == Kind.DOUBLE) {
            return Optional.of(unsignedZero("H2"));
        } else if (isDecfloat(column)) {
            int digits = type.number(0, MOST_DIGITS);
            return Optional.of(value -> value instanceof BigDecimal number
                            && number.precision() > digits
                            && number.stripTrailingZeros().precision() > digits
                    ? "has more than " + digits + " significant digits"
                    : null);
        } else if (type.name().equals("enum")) {
            Set<String> labels = Set.copyOf(labels(column.declaration()));
            return Optional.of(value -> labels.contains(value.toString()) ? null : "is not a label of the enum");
        }
        return Optional.empty();
    }

    @Override
    public Table fit(Table table, Context context) {
        Table fitted = table;
        for (Column column : table.columns()) {
            if (column.identity() != null && column.nullable()) {
                context.notes()
                        .accept("Column " + column.name() + " loses its counter: H2's identities cannot be NULL.");
                fitted = fitted.withColumn(column.withIdentity(null));
            }
        }
        for (ForeignKey key : table.foreignKeys()) {
            if (key.timing() != ForeignKey.Timing.IMMEDIATE) {
                context.notes().accept("Foreign key " + key.name() + " is checked at once: H2 cannot defer it.");
            }
        }
        for (Index index : table.indexes()) {
            if (index.parts().stream().anyMatch(part -> part.prefix() > 0)) {
                context.notes().accept("Index " + index.name() + " covers whole values instead of their prefixes.");
            }
        }
        return fitted.withForeignKeys(table.foreignKeys().stream()
                .map(key -> key.withTiming(ForeignKey.Timing.IMMEDIATE))
                .toList());
    }
}
