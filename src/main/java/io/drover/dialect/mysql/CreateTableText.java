package io.drover.dialect.mysql;

import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What SHOW CREATE TABLE prints, as rows of the catalog's queries. MariaDB's {@code information_schema} hides a foreign
 * key's actions from a login that only reads, and checks from a login that has no privilege on the whole database.
 */
record CreateTableText(String table, String text) {
    private static final int ER_TABLEACCESS_DENIED = 1142;

    private static final String NAME = "`(?<name>(?:[^`]++|``)++)`";
    private static final String QUOTED_OR_CHARACTER = "(?:`[^`]*+`|'(?:[^'\\\\]++|\\\\.)*+'|[^`'\\n])";

    /** Each element starts a line. A column's check comes last in its line, and has the column's name. */
    private static final Pattern CHECK = Pattern.compile(
            "^  (?:CONSTRAINT )?" + NAME + QUOTED_OR_CHARACTER + "*? CHECK \\((?<condition>.*)\\),?$",
            Pattern.MULTILINE | Pattern.UNIX_LINES);

    private static final Pattern FOREIGN_KEY = Pattern.compile(
            "^  CONSTRAINT " + NAME + " FOREIGN KEY .*\\)"
                    + "(?: ON DELETE (?<onDelete>[A-Z ]+?))?(?: ON UPDATE (?<onUpdate>[A-Z ]+))?,?$",
            Pattern.MULTILINE | Pattern.UNIX_LINES);

    private static final Pattern OPTION = Pattern.compile("(?:`[^`]*+`|'[^']*+'|[^`'\\s])++");

    /** The marks of a versioned comment, and the options that a copy takes from its source. */
    private static final Pattern NO_STORAGE_OPTION =
            Pattern.compile("/\\*!\\d+|\\*/|DEFAULT|(?:AUTO_INCREMENT|COMMENT)=.*", Pattern.DOTALL);

    /** Empty if the login has privileges only on columns of the table. */
    static Optional<CreateTableText> read(Sql.Source source, Syntax syntax, TableName table) throws SQLException {
        try {
            Row row = source.query("SHOW CREATE TABLE " + syntax.quote(table)).get(0);
            return Optional.of(new CreateTableText(table.name(), row.text("create table")));
        } catch (SQLException e) {
            if (e.getErrorCode() != ER_TABLEACCESS_DENIED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    List<Row> checks() {
        List<Row> checks = new ArrayList<>();
        for (Matcher line = CHECK.matcher(text); line.find(); ) {
            checks.add(new Row(Map.of(
                    "table_name",
                    table,
                    "check_name",
                    nameIn(line),
                    "check_condition",
                    line.group("condition"),
                    "enforced",
                    "YES")));
        }
        checks.sort(Comparator.comparing(row -> row.text("check_name"), String.CASE_INSENSITIVE_ORDER));
        return checks;
    }

    List<Row> actions() {
        List<Row> actions = new ArrayList<>();
        for (Matcher line = FOREIGN_KEY.matcher(text); line.find(); ) {
            actions.add(new Row(Map.of(
                    "table_name", table,
                    "constraint_name", nameIn(line),
                    "delete_rule", ruleIn(line, "onDelete"),
                    "update_rule", ruleIn(line, "onUpdate"))));
        }
        return actions;
    }

    /** The words after the list of elements, such as {@code KEY_BLOCK_SIZE=4}. */
    Set<String> options() {
        return optionsIn(text.substring(text.lastIndexOf("\n)") + 2));
    }

    static Set<String> optionsIn(String clauses) {
        return OPTION.matcher(clauses)
                .results()
                .map(MatchResult::group)
                .filter(word -> !NO_STORAGE_OPTION.matcher(word).matches())
                .collect(Collectors.toSet());
    }

    private static String nameIn(Matcher line) {
        return line.group("name").replace("``", "`");
    }

    private static String ruleIn(Matcher line, String group) {
        return Optional.ofNullable(line.group(group)).orElse("RESTRICT");
    }
}
