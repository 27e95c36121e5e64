package io.drover.dialect.sqlserver;

import io.drover.dialect.Token;
import io.drover.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds, in T-SQL, the OUTPUT clauses that fail once a table has a trigger: one without INTO in a statement that writes
 * the table (error 334), and one whose rows go into the table (errors 331 and 355).
 */
final class OutputClauses {
    private static final Pattern LEXEME = Pattern.compile("""
            (?<value>'(?:[^']++|'')*+' | (?<![\\p{L}\\w@\\#$])\\d[\\w.]*+)
            | "(?:[^"]++|"")*+" | \\[(?:[^\\]]++|\\]\\])*+\\] | (?<line>--[^\\r\\n]*+) | (?<block>/\\*)
            """, Pattern.COMMENTS);
    private static final Pattern COMMENT_MARK = Pattern.compile("/\\*|\\*/");

    private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge");

    /** Words that begin a statement, since no semicolon need end the one before. */
    private static final Set<String> BEGINNINGS = Set.of(
            ";", "insert", "update", "delete", "merge", "select", "exec", "execute", "declare", "if", "while", "begin",
            "return", "create", "alter", "fetch", "print", "commit");

    /** After these, "output" is a name. */
    private static final Set<String> BEFORE_NAMES = Set.of(
            ".", ",", "=", "+", "-", "*", "/", "<", ">", "<>", "@", "set", "as", "on", "and", "or", "not", "case",
            "when", "then", "else", "from", "join", "where", "into", "using");

    private final List<Token> tokens;
    private final TableName table;

    private OutputClauses(String sql, TableName table) {
        this.tokens = Token.split(withoutValues(sql));
        this.table = table;
    }

    static boolean forbidTriggers(String sql, TableName table) {
        return new OutputClauses(sql, table).anyForbids();
    }

    /** The text on one line, without its comments, and with a question mark for each string and number. */
    static String withoutValues(String sql) {
        StringBuilder text = new StringBuilder();
        Matcher lexeme = LEXEME.matcher(sql);
        int at = 0;
        while (lexeme.find(at)) {
            boolean isBlock = lexeme.group("block") != null;
            boolean isComment = isBlock || lexeme.group("line") != null;
            text.append(sql, at, lexeme.start())
                    .append(isComment ? " " : lexeme.group("value") != null ? "?" : lexeme.group());
            at = isBlock ? endOfComment(sql, lexeme.end()) : lexeme.end();
        }
        return text.append(sql, at, sql.length())
                .toString()
                .replaceAll("\\s+", " ")
                .strip();
    }

    /** Comments nest. */
    private static int endOfComment(String sql, int from) {
        Matcher mark = COMMENT_MARK.matcher(sql).region(from, sql.length());
        int depth = 1;
        while (mark.find()) {
            depth += mark.group().equals("/*") ? 1 : -1;
            if (depth == 0) {
                return mark.end();
            }
        }
        return sql.length();
    }

    /** Statements in parentheses are passed over: theirs is an output for the INSERT around them. */
    private boolean anyForbids() {
        for (int at = 0; at < tokens.size(); ) {
            int end = isIn(at, WRITES) ? endOfWrite(at) : next(at);
            if (isIn(at, WRITES) && forbids(at, end)) {
                return true;
            }
            at = end;
        }
        return false;
    }

    private int endOfWrite(int start) {
        boolean isMerge = is(start, "merge") && !is(start + 1, "join") && !is(start + 1, "union");
        boolean awaitsRows = is(start, "insert");
        int at = next(start);
        while (at < tokens.size()
                && !(isMerge ? is(at, ";") : isIn(at, BEGINNINGS) && !(awaitsRows && is(at, "select")))) {
            awaitsRows &= !is(at, "select") && !is(at, "values");
            at = next(at);
        }
        return at;
    }

    private boolean forbids(int start, int end) {
        int target = is(start + 1, "top") ? next(start + 2) : start + 1;
        while (isIn(target, Set.of("percent", "into", "from"))) {
            target++;
        }
        boolean writesTable = namesTable(target) || isAliasOfTable(target, end);
        boolean returnsRows = false;
        for (int at = target + 1; at < end && !is(at, "select"); at = next(at)) {
            if (is(at, "output") && !isIn(at - 1, BEFORE_NAMES)) {
                returnsRows = true;
            } else if (returnsRows && is(at, "into")) {
                returnsRows = false;
                if (namesTable(at + 1)) {
                    return true;
                }
            }
        }
        return writesTable && (returnsRows || hasNestedWrite(target, end));
    }

    private boolean hasNestedWrite(int from, int end) {
        for (int at = from; at < end; at++) {
            if (is(at, "from") && is(at + 1, "(") && isIn(at + 2, WRITES)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the statement's FROM gives the table this name, or a common table expression over it has it. */
    private boolean isAliasOfTable(int alias, int end) {
        if (!isName(alias) || is(alias + 1, ".")) {
            return false;
        }
        String name = tokens.get(alias).text();
        for (int at = alias + 1; at < end; at++) {
            int after = endOfName(at);
            if (isIn(at - 1, Set.of("from", "join", ","))
                    && namesTable(at)
                    && spells(is(after, "as") ? after + 1 : after, name)) {
                return true;
            }
        }
        for (int at = alias - 1; at >= 0 && !is(at, ";"); at--) {
            if (spells(at, name) && is(at + 1, "as") && is(at + 2, "(")) {
                int from = at + 3;
                while (from < alias && !is(from, "from")) {
                    from = next(from);
                }
                return namesTable(from + 1);
            }
        }
        return false;
    }

    /** A name without a schema may mean any. */
    private boolean namesTable(int start) {
        int last = endOfName(start) - 1;
        boolean hasSchema = last - 2 >= start && isName(last - 2);
        return spells(last, table.name()) && (!hasSchema || spells(last - 2, table.schema()));
    }

    private int endOfName(int start) {
        int at = start + 1;
        while (is(at, ".") || (is(at - 1, ".") && isName(at))) {
            at++;
        }
        return at;
    }

    /** The token after this one, or after the parentheses that it opens. */
    private int next(int from) {
        int at = from;
        int depth = 0;
        do {
            depth += is(at, "(") ? 1 : is(at, ")") ? -1 : 0;
            at++;
        } while (depth > 0 && at < tokens.size());
        return at;
    }

    private boolean spells(int at, String name) {
        return isName(at) && tokens.get(at).text().equalsIgnoreCase(name);
    }

    private boolean isName(int at) {
        return at < tokens.size()
                && (tokens.get(at).type() == Token.Type.WORD || tokens.get(at).type() == Token.Type.QUOTED_NAME);
    }

    private boolean isIn(int at, Set<String> words) {
        return at < tokens.size()
                && words.contains(tokens.get(at).text())
                && is(at, tokens.get(at).text());
    }

    /** A variable's name is no keyword. */
    private boolean is(int at, String word) {
        return at < tokens.size()
                && tokens.get(at).is(word)
                && !(at > 0 && tokens.get(at - 1).is("@"));
    }
}
