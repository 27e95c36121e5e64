package io.drover.apply;

import io.drover.dialect.Database;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.LiveTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tables that a job's statements may write, as far as their text tells. */
record StatementWrites(Database target, List<String> statements) {

    /** A name before a dot, or one that becomes the default schema. It also matches aliases, which have no tables. */
    private static final Pattern SCHEMA = Pattern.compile(
            "(?iU)(?<![\\w$-])([\\w$-]+)[\"`\\]]?\\s*\\.|\\b(?:USE\\s|CURRENT_SCHEMA\\s*=)\\s*[\"`\\[]?([\\w$-]+)");

    private static final Pattern CALL = Pattern.compile(
            "(?i)(^|;|\\n|\\*/)\\s*((CALL|EXEC|EXECUTE)\\b|BEGIN\\s+(?!(TRAN|TRANSACTION|WORK)\\b)[\\w$.\"]+\\s*[(;])");
    private static final String DROPS_SCHEMA = "\\bDROP\\s+(SCHEMA|DATABASE|USER)\\b.*";
    private static final String REMOVES_ROWS = "\\b(DELETE|TRUNCATE|DROP)\\b.*";

    /** A chain may empty a table by a statement, before the load that would be refused. */
    void expectNoLiveTable() throws SQLException {
        List<TableName> written = new ArrayList<>();
        for (String schema : schemas()) {
            target.tables(schema).stream().filter(this::mayWrite).forEach(written::add);
        }
        LiveTables live = LiveTables.read(target, written);
        String own = target.facts().schema();
        for (LiveTables.Mark mark : live.all()) {
            TableName table = mark.table();
            boolean isNear = table.schema().equals(own) || anyHas("", table.schema());
            // A name without a schema means the default schema's table, if there is one.
            if ((mayWrite(table) && (isNear || !written.contains(new TableName(own, table.name()))))
                    || anyHas(DROPS_SCHEMA, table.schema())) {
                throw mark.refusal();
            } else if (isNear && code().anyMatch(CALL.asPredicate())) {
                throw new DroverException(
                        "Drover cannot tell what a procedure writes, so put its statements in the job. "
                                + mark.refusal().getMessage());
            }
        }
        if (!live.all().isEmpty()) {
            boolean isForced =
                    code().anyMatch(Pattern.compile("(?i)\\bCASCADE\\b").asPredicate());
            live.expectNoCascadeFrom(
                    written.stream()
                            .filter(table -> anyHas(REMOVES_ROWS, table.name()))
                            .toList(),
                    isForced);
        }
    }

    /** The statements without their strings. */
    private Stream<String> code() {
        return statements.stream().map(statement -> statement.replaceAll("'[^']*+'", "''"));
    }

    private Set<String> schemas() {
        Set<String> schemas = new TreeSet<>(Set.of(target.facts().schema()));
        code().flatMap(statement -> SCHEMA.matcher(statement).results())
                .map(found -> found.group(found.group(1) == null ? 2 : 1))
                .filter(name -> !name.matches("[\\d-]+"))
                .forEach(name -> schemas.addAll(List.of(name, target.syntax().fold(name))));
        return schemas;
    }

    /** An INSERT writes only the table that it names first. Other statements may write any that they name. */
    private boolean mayWrite(TableName table) {
        return anyHas("", table.name())
                && anyHas(
                        "(\\b(DELETE|TRUNCATE|UPDATE|MERGE|DROP|ALTER|RENAME)\\b.*|\\b(INSERT|REPLACE|INTO|COPY)\\s+((TABLE|IGNORE)\\s+)?\\S*)",
                        table.name());
    }

    private boolean anyHas(String before, String name) {
        Pattern pattern = Pattern.compile("(?isu)" + before + Names.wholeWord(name));
        return statements.stream().anyMatch(pattern.asPredicate());
    }
}
