package io.drover.apply;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.LiveTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tables that a job's statements may write, as far as their text tells. */
record StatementWrites(Database target, List<String> statements) {

    /** A name before a dot, or one that becomes the default schema. It also matches aliases, which have no tables. */
    private static final Pattern SCHEMA = Pattern.compile(
            "(?iU)(?<![\\w$-])([\\w$-]+)[\"`\\]]?\\s*\\.|\\b(?:USE\\s|CURRENT_SCHEMA\\s*=)\\s*[\"`\\[]?([\\w$-]+)");

    private static final Pattern CALL = Pattern.compile(
            "(?i)(^|;|\\n|\\*/)\\s*(CALL\\b|DO\\b[\\w\\s]*'|BEGIN\\s+(?!(TRAN|TRANSACTION|WORK)\\b)[\\w$.\"]+\\s*[(;])"
                    + "|\\bEXEC(UTE)?\\b(?!\\s*,|\\s+(ON|FUNCTION|PROCEDURE)\\b)");
    private static final String DROPS_SCHEMA = "\\bDROP\\s+(SCHEMA|DATABASE|USER)\\b.*";
    private static final String REMOVES_ROWS = "\\b(DELETE|TRUNCATE|DROP|MERGE|REPLACE(?!\\s*\\())\\b.*";

    /** MySQL runs what stands in a comment that begins with an exclamation mark. */
    private static final Pattern STRING_OR_COMMENT = Pattern.compile("(?s)('[^']*+')|--\\s[^\\n]*+|/\\*(?!M?!).*?\\*/");

    /** The catalog's words for objects that pass a write on to tables which the statement does not name. */
    private static final Pattern ALIAS = Pattern.compile("(?s)(?:view|foreign table|linked table|synonym) (.+)");

    private static final Pattern ROUTINE = Pattern.compile("(?s)(?:function|procedure|routine|package) (.+)");
    private static final Pattern SIDE_EFFECT = Pattern.compile("(?s)(?:trigger|rule|inheritance by) (.+)");

    /** A chain may empty a table by a statement, before the load that would be refused. */
    void expectNoLiveTable() throws SQLException {
        List<TableName> written = new ArrayList<>();
        List<TableName> partitioned = new ArrayList<>();
        Map<TableName, String> indirect = new LinkedHashMap<>();
        for (String schema : schemas()) {
            target.tables(schema).stream()
                    .filter(table -> mayWrite(table.name()))
                    .forEach(written::add);
            target.dialect().catalog().partitions(target::query, schema).forEach((partition, table) -> {
                if (mayWrite(partition)) {
                    partitioned.add(table);
                }
            });
            for (String object : target.dialect().catalog().others(target::query, schema)) {
                nameIn(object, ALIAS)
                        .filter(this::mayWrite)
                        .or(() -> nameIn(object, ROUTINE).filter(this::mayCall))
                        .ifPresent(name -> indirect.put(new TableName(schema, name), "the " + object));
            }
        }
        written.addAll(partitioned);
        LiveTables live = LiveTables.read(
                target,
                Stream.concat(written.stream(), indirect.keySet().stream()).toList());
        if (live.all().isEmpty()) {
            return;
        }
        expectNoneNamed(live, written);
        partitioned.forEach(live::expectNotLive);
        boolean isForced = anyMatches("\\bCASCADE\\b");
        Set<TableName> reached = new HashSet<>(written);
        reached.addAll(live.expectNoCascadeFrom(
                written.stream()
                        .filter(table -> anyHas(REMOVES_ROWS, table.name())
                                || (partitioned.contains(table) && anyMatches(REMOVES_ROWS)))
                        .toList(),
                isForced));
        Optional<String> unknown = indirect.values().stream().findFirst();
        if (unknown.isEmpty()) {
            unknown = sideEffectOf(reached);
        }
        if (unknown.isPresent()) {
            throw unknownWrites(unknown.get(), live.all().get(0));
        }
    }

    private void expectNoneNamed(LiveTables live, List<TableName> written) {
        String own = target.facts().schema();
        for (LiveTables.Mark mark : live.all()) {
            TableName table = mark.table();
            boolean isNear = table.schema().equals(own) || anyHas("", table.schema());
            // A name without a schema means the default schema's table, if there is one.
            if ((mayWrite(table.name()) && (isNear || !written.contains(new TableName(own, table.name()))))
                    || anyHas(DROPS_SCHEMA, table.schema())) {
                throw mark.refusal();
            } else if (isNear && code().anyMatch(CALL.asPredicate())) {
                throw unknownWrites("a procedure or dynamic SQL", mark);
            }
        }
    }

    private Optional<String> sideEffectOf(Set<TableName> tables) throws SQLException {
        return target.describe(List.copyOf(tables)).values().stream()
                .flatMap(table -> table.extras().stream()
                        .filter(extra -> nameIn(extra, SIDE_EFFECT)
                                .filter(name -> !Capture.isOwn(name))
                                .isPresent())
                        .map(extra -> table.name().name() + "'s " + extra))
                .findFirst();
    }

    private static DroverException unknownWrites(String what, LiveTables.Mark mark) {
        return new DroverException("Drover cannot tell what " + what + " writes, and the database has live tables."
                + " Write to plain tables only, or run the statement with the server's own client. "
                + mark.refusal().getMessage());
    }

    private static Optional<String> nameIn(String description, Pattern kinds) {
        return Optional.of(kinds.matcher(description)).filter(Matcher::matches).map(found -> found.group(1));
    }

    private boolean anyMatches(String regex) {
        return code().anyMatch(Pattern.compile("(?i)" + regex).asPredicate());
    }

    private boolean mayCall(String routine) {
        return code().anyMatch(statement -> Names.occursIn(routine, statement));
    }

    /** The statements without their strings and comments. */
    private Stream<String> code() {
        return statements.stream()
                .map(statement ->
                        STRING_OR_COMMENT.matcher(statement).replaceAll(found -> found.group(1) == null ? "\n" : "''"));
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
    private boolean mayWrite(String table) {
        return anyHas("", table)
                && anyHas(
                        "(\\b(DELETE|TRUNCATE|UPDATE|MERGE|DROP|ALTER|RENAME)\\b.*|\\b(INSERT|REPLACE|INTO|COPY)\\s+((TABLE|IGNORE)\\s+)?\\S*)",
                        table);
    }

    private boolean anyHas(String before, String name) {
        Pattern pattern = Pattern.compile("(?isu)" + before + Names.wholeWord(name));
        return statements.stream().anyMatch(pattern.asPredicate());
    }
}
