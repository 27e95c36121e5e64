package io.drover.dialect.mysql;

import io.drover.dialect.Shadow;
import io.drover.dialect.SqlFile;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements of {@code capture.sql}, and the pieces that all triggers share. */
final class CaptureSql {
    static final SqlFile FILE = new SqlFile(CaptureSql.class, "capture.sql");
    private static final Pattern QUOTED_NAME = Pattern.compile("(?:`[^`]*`)+\\.?");
    private static final Pattern NAME_IN_ROW = Pattern.compile("(OLD\\.|NEW\\.)?((?:`[^`]*`)+)");

    private CaptureSql() {}

    static String fill(String name, Map<String, String> values) {
        return FILE.fill(name, values);
    }

    /** Statements for a placeholder that stands so many spaces into its line. A quoted name stays as it is. */
    static String nested(int spaces, List<String> statements) {
        StringBuilder text = new StringBuilder();
        boolean quoted = false;
        for (char character : String.join("\n", statements).toCharArray()) {
            quoted ^= character == '`';
            text.append(character);
            if (character == '\n' && !quoted) {
                text.append(" ".repeat(spaces));
            }
        }
        return text.toString();
    }

    /** The text with the tables of one database named without it. */
    static String relativeTo(Syntax syntax, String database, String text) {
        String qualifier = syntax.quote(database) + ".";
        return QUOTED_NAME
                .matcher(text)
                .replaceAll(name -> name.group().equals(qualifier) ? "" : Matcher.quoteReplacement(name.group()));
    }

    /** The columns that a trigger reads from its own row, in quotes. */
    static Stream<String> rowColumns(String text) {
        return NAME_IN_ROW
                .matcher(text)
                .results()
                .filter(name -> name.group(1) != null)
                .map(name -> name.group(2));
    }

    /** A handler's statement, for a placeholder two spaces into its line. */
    static String recordGap(Syntax syntax, Shadow shadow, String cause) {
        String gaps = syntax.quote(Shadow.gapTable(syntax, shadow.name()));
        return nested(2, List.of(FILE.fill("record_gap", Map.of("gaps", gaps, "cause", cause))));
    }

    static <T> String join(Collection<T> items, String separator, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(separator));
    }

    /** Inserts a shadow row that has a key and no more. */
    static String logKey(Syntax syntax, Shadow shadow, String operation, Function<Column, String> value) {
        return log(
                syntax,
                shadow,
                operation,
                shadow.key().stream().map(key -> Shadow.nameOf(syntax, key)).toList(),
                shadow.key().stream().map(value).toList());
    }

    static String log(Syntax syntax, Shadow shadow, String operation, List<String> columns, List<String> values) {
        return FILE.fill(
                "log",
                Map.of(
                        "shadow", syntax.quote(shadow.name()),
                        "operation", operation,
                        "columns", syntax.quoteAll(columns),
                        "values", String.join(", ", values)));
    }

    /** Whether an update leaves these columns as they were, byte for byte. */
    static String unchanged(Syntax syntax, List<Column> columns) {
        return join(columns, " AND ", column -> {
            String name = syntax.quote(column.name());
            return exact(column, "OLD." + name) + " <=> " + exact(column, "NEW." + name);
        });
    }

    private static String exact(Column column, String value) {
        return switch (column.kind()) {
            case TEXT, JSON -> "CAST(" + value + " AS BINARY)";
            case INSTANT -> "UNIX_TIMESTAMP(" + value + ")";
            default -> value;
        };
    }
}
