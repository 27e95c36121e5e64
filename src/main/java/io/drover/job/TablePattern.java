package io.drover.job;

import io.drover.model.ConfigException;
import io.drover.model.TableName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's name as users write it: {@code table} or {@code schema.table}. A part may stand in double quotes,
 * brackets or backticks. In a part that does not, {@code *} matches anything.
 *
 * @param schema without its quotes, or null for any schema
 * @param name without its quotes
 * @param wildSchema whether the schema has stars that are wildcards
 * @param wildName whether the name has
 */
public record TablePattern(@Nullable String schema, String name, boolean wildSchema, boolean wildName) {
    private static final String OPENING_QUOTES = "\"[`";
    private static final String CLOSING_QUOTES = "\"]`";

    /** The end is where the separator after the part stands, or the length of the text. */
    private record Part(String text, boolean wild, int end) {}

    /** The pattern of parts that were not quoted. */
    public TablePattern(@Nullable String schema, String name) {
        this(schema, name, schema != null && schema.contains("*"), name.contains("*"));
    }

    public static TablePattern parse(String text) {
        List<Part> parts = new ArrayList<>();
        for (int start = 0; start <= text.length(); ) {
            Part part = part(text, start, ".");
            if (part.text().isEmpty() || parts.size() == 2) {
                throw malformed(text, "write table or schema.table, with double quotes around a part that has a dot");
            }
            parts.add(part);
            start = part.end() + 1;
        }
        Part first = parts.get(0);
        return parts.size() == 1
                ? new TablePattern(null, first.text(), false, first.wild())
                : new TablePattern(
                        first.text(),
                        parts.get(1).text(),
                        first.wild(),
                        parts.get(1).wild());
    }

    /** The patterns of a list with commas between them, each checked and still with its quotes. */
    public static List<String> splitList(String list) {
        List<String> patterns = new ArrayList<>();
        for (int start = 0; start <= list.length(); ) {
            int end = part(list, start, ".,").end();
            while (list.startsWith(".", end)) {
                end = part(list, end + 1, ".,").end();
            }
            String pattern = list.substring(start, end).strip();
            if (pattern.isEmpty()) {
                throw new ConfigException("The list of tables " + Wording.quote(list)
                        + " has an empty entry: write names with one comma between them.");
            }
            patterns.add(checked(pattern));
            start = end + 1;
        }
        return List.copyOf(patterns);
    }

    /** The pattern that names this table and no other. */
    public static String exactly(TableName table) {
        return quoted(table.schema()) + "." + quoted(table.name());
    }

    /** The part of a pattern that is exactly this name. */
    public static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The text, if it is a pattern. */
    static String checked(String text) {
        parse(text);
        return text;
    }

    /** The text, if it is the name of one table. */
    static String checkedName(String text) {
        if (parse(text).hasWildcard()) {
            throw malformed(text, "name one table here, without a wildcard");
        }
        return text;
    }

    public boolean hasWildcard() {
        return wildSchema || wildName;
    }

    /** Letter case is ignored. */
    public boolean matches(TableName table) {
        return (schema == null || matches(schema, wildSchema, table.schema())) && matches(name, wildName, table.name());
    }

    /** Takes each piece between stars at its first fit, which never has to be undone. */
    private static boolean matches(String pattern, boolean wild, String text) {
        if (!wild) {
            return pattern.equalsIgnoreCase(text);
        }
        String[] pieces = pattern.split("\\*+", -1);
        String last = pieces[pieces.length - 1];
        int at = pieces[0].length();
        for (int i = 1; i < pieces.length - 1; i++) {
            while (at < text.length() && !standsAt(pieces[i], text, at)) {
                at++;
            }
            at += pieces[i].length();
        }
        int tail = text.length() - last.length();
        return at <= tail && standsAt(pieces[0], text, 0) && standsAt(last, text, tail);
    }

    private static boolean standsAt(String piece, String text, int offset) {
        return text.regionMatches(true, offset, piece, 0, piece.length());
    }

    /** A quote counts only at the start of a part, so that {@code a[1]} needs none. */
    private static Part part(String text, int from, String separators) {
        int start = skipSpaces(text, from);
        int quote = start < text.length() ? OPENING_QUOTES.indexOf(text.charAt(start)) : -1;
        if (quote < 0) {
            int end = start;
            while (!endsPart(text, end, separators)) {
                end++;
            }
            String bare = text.substring(start, end).strip();
            return new Part(bare, bare.contains("*"), end);
        }
        String closing = CLOSING_QUOTES.substring(quote, quote + 1);
        int close = text.indexOf(closing, start + 1);
        while (close >= 0 && text.startsWith(closing, close + 1)) {
            close = text.indexOf(closing, close + 2);
        }
        int end = skipSpaces(text, close + 1);
        if (close < 0 || !endsPart(text, end, separators)) {
            throw malformed(text, "end the quoted part with " + closing + ", and double any " + closing + " inside it");
        }
        return new Part(text.substring(start + 1, close).replace(closing + closing, closing), false, end);
    }

    private static boolean endsPart(String text, int index, String separators) {
        return index == text.length() || separators.indexOf(text.charAt(index)) >= 0;
    }

    private static int skipSpaces(String text, int from) {
        int index = from;
        while (index < text.length() && Character.isWhitespace(text.charAt(index))) {
            index++;
        }
        return index;
    }

    private static ConfigException malformed(String text, String remedy) {
        return new ConfigException("Cannot read the table name " + Wording.quote(text) + ": " + remedy + ".");
    }
}
