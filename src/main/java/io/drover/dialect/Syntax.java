package io.drover.dialect;

import io.drover.model.Column;
import io.drover.model.ForeignKey;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.Special;
import io.drover.model.TableName;
import io.drover.model.Values;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Names, literals and the few clauses on which engines differ. The base is standard SQL. */
public abstract class Syntax {
    private static final int DIGEST_DIGITS = 8;

    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public final String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.name());
    }

    public final String quoteAll(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", "));
    }

    /** How the catalog spells a name that was written without quotes. */
    public String fold(String name) {
        return name;
    }

    /** Whether the engine accepts a name of this length. */
    protected abstract boolean isShortEnough(String name);

    /** A source's name in the spelling that this engine needs, at any length. */
    protected String respell(String name) {
        return name;
    }

    /** A source's name as this engine can hold it. A long one ends in a digest of the whole, so it is stable. */
    public final String legalName(String name) {
        String legal = respell(name);
        return isShortEnough(legal) ? legal : distinctName(name, name);
    }

    /** The name with a digest of {@code identity} at its end, cut to fit. */
    public final String distinctName(String name, String identity) {
        String suffix = "_" + Names.digest(identity, DIGEST_DIGITS);
        String stem = name;
        while (!isShortEnough(respell(stem + suffix))) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return respell(stem + suffix);
    }

    public String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** A literal that equals the value exactly when compared with the column, and can use the column's index. */
    public String literal(Column column, Object value) {
        String text = Values.format(value);
        if (value instanceof Special) {
            return string(text);
        }
        return switch (column.kind()) {
            case BOOLEAN, INTEGER, DECIMAL, FLOAT, DOUBLE -> text;
            case TEXT, JSON, XML, UUID, UNSUPPORTED -> string(text);
            case BINARY -> "X'" + text.substring("0x".length()) + "'";
            case DATE -> "DATE '" + text + "'";
            case TIME -> "TIME '" + text + "'";
            case TIMESTAMP -> "TIMESTAMP '" + text + "'";
            case INSTANT, OFFSET_TIMESTAMP -> "TIMESTAMP WITH TIME ZONE '" + text + "'";
        };
    }

    /**
     * Writes SQL for a statement that is run many times with other values. On an engine that parses each new text at a
     * cost to all its users, the syntax that the function is given writes markers for literals and keeps their values.
     * So the function must ask once for each literal of its result, in their order, and for no other.
     */
    public Clause bind(Function<Syntax, String> sql) {
        return Clause.of(sql.apply(this));
    }

    /** The literal of a whole number that is no column's value. */
    public String number(long value) {
        return Long.toString(value);
    }

    /** Whether an expression is any of up to a thousand whole numbers. */
    public String numberIn(String expression, List<Long> values) {
        return expression + " IN (" + values.stream().map(this::number).collect(Collectors.joining(", ")) + ")";
    }

    /** Whether comparing the column with {@link #literal}s of its own values agrees with ORDER BY on it. */
    public boolean canRange(Column column) {
        return switch (column.kind()) {
            case FLOAT, DOUBLE, JSON, XML, UNSUPPORTED -> false;
            default -> true;
        };
    }

    /** The rows whose key sorts after the given one. */
    public final String keyAfter(List<Column> key, List<Object> values) {
        return compareKey(key, values, ">", ">");
    }

    /** The rows whose key sorts before the given one, or equals it. */
    public final String keyUpTo(List<Column> key, List<Object> values) {
        return compareKey(key, values, "<", "<=");
    }

    public final String keyEquals(List<Column> key, List<Object> values) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> compare(key.get(i), "=", values.get(i)))
                .collect(Collectors.joining(" AND "));
    }

    /** The rows that have any of up to a thousand keys, none with a NULL. It may use the key's index. */
    public String keyIn(List<Column> key, List<List<Object>> keys) {
        if (key.size() > 1) {
            return keys.stream()
                    .map(values -> "(" + keyEquals(key, values) + ")")
                    .collect(Collectors.joining(" OR ", "(", ")"));
        }
        Column column = key.get(0);
        return quote(column.name()) + " IN ("
                + keys.stream().map(values -> literal(column, values.get(0))).collect(Collectors.joining(", ")) + ")";
    }

    /** The condition for a match, given what stands for each of its values. */
    public final String matching(Match match, Function<Column, String> value) {
        return Stream.of(
                        match.key().stream().map(column -> quote(column.name()) + " = " + value.apply(column)),
                        match.exact().stream()
                                .map(column -> sameText(column, quote(column.name()), value.apply(column))),
                        match.conditions().stream())
                .flatMap(Function.identity())
                .collect(Collectors.joining(" AND "));
    }

    /**
     * Whether two texts of the column's type have the same characters, whatever its collation takes for equal. Only
     * the padding of a fixed length is ignored. Each expression stands once in the result, the left one first.
     */
    public String sameText(Column column, String left, String right) {
        return left + " = " + right;
    }

    /** An expression that differs for any two values of a text column that are not the {@link #sameText}. */
    public String distinctText(Column column) {
        return quote(column.name());
    }

    /** A text that fits the column, written so that a union with the column compares as the column does. */
    public String typedText(Column column, Object value) {
        return literal(column, value);
    }

    /** A literal that has the column's own type, if that is of a fixed length. */
    protected final String paddedLiteral(Column column, Object value) {
        String text = literal(column, value);
        return column.type().fixed() ? "CAST(" + text + " AS " + column.declaration() + ")" : text;
    }

    /** A query for one row that reads no table. */
    public String selectValues(String list) {
        return "SELECT " + list;
    }

    /**
     * Spells out a row comparison. Each level opens with an inclusive bound, which lets an index seek.
     *
     * @param strict {@code <} or {@code >}, for all columns but the last
     */
    protected String compareKey(List<Column> key, List<Object> values, String strict, String last) {
        int end = key.size() - 1;
        StringBuilder condition = new StringBuilder();
        for (int i = 0; i < end; i++) {
            condition.append(compare(key.get(i), strict + "=", values.get(i)) + " AND ("
                    + compare(key.get(i), strict, values.get(i)) + " OR ");
        }
        return condition + compare(key.get(end), last, values.get(end)) + ")".repeat(end);
    }

    private String compare(Column column, String operator, Object value) {
        return quote(column.name()) + " " + operator + " " + literal(column, value);
    }

    /** The columns for an ORDER BY. They are qualified, since a bare name would mean the select list's expression. */
    public final String order(TableName table, List<Column> columns) {
        return columns.stream()
                .map(column -> quote(table.name()) + "." + quote(column.name()))
                .collect(Collectors.joining(", "));
    }

    /** Limits a query to its first rows. It must start with SELECT, and select plain columns of distinct names. */
    public String first(long rows, String query) {
        return query + " " + limit(0, rows);
    }

    /**
     * A query for one row in the order of a key.
     *
     * @param number counts from 1
     * @param list a select list that needs only the key's columns
     * @param fromWhere the FROM and WHERE clauses, which read {@code table}
     */
    public String rowAt(long number, String list, String fromWhere, TableName table, List<Column> key) {
        return "SELECT " + list + fromWhere + " ORDER BY " + order(table, key) + " " + limit(number - 1, 1);
    }

    /** A user's query as a subquery that keeps its order. Without a limit, some engines refuse or ignore the order. */
    public String keepingOrder(OrderedQuery query) {
        return query.text() + "\n" + limit(0, Long.MAX_VALUE);
    }

    /** The clause after ORDER BY. An engine that has none overrides the three methods that use it. */
    protected String limit(long skip, long take) {
        return "OFFSET " + skip + " ROWS FETCH NEXT " + take + " ROWS ONLY";
    }

    /** The aggregate that counts rows, however many a table has. */
    public String count() {
        return "COUNT(*)";
    }

    /** A table as the FROM of a query that reads its own rows. */
    public String from(TableName table) {
        return quote(table);
    }

    /** An expression for the length of a text column in characters, or of a binary one in bytes. */
    public String length(Column column) {
        return (column.kind() == Kind.BINARY ? "OCTET_LENGTH(" : "CHAR_LENGTH(") + quote(column.name()) + ")";
    }

    /**
     * A statement that waits for the open transactions which have made a row refer to some parents through this key.
     * Until its own transaction ends, no other can do so.
     *
     * @param parents the condition on the parent table
     */
    public String blockNewChildren(ForeignKey key, String parents) {
        return "SELECT 1 FROM " + from(key.parent()) + " WHERE " + parents + " FOR UPDATE";
    }
}
