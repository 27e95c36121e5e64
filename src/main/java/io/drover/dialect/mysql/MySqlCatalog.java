package io.drover.dialect.mysql;

import static io.drover.dialect.mysql.CatalogRows.with;

import io.drover.dialect.Catalog;
import io.drover.dialect.Identities;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.dialect.Types;
import io.drover.model.Collation;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads {@code information_schema}, and completes the rows that one of its views cannot give. */
final class MySqlCatalog extends Catalog {
    private static final String CONDITION = "check_condition";
    private static final String ENCRYPTED = "ENCRYPTION='Y'";
    private static final Pattern NEXT_VALUE = Pattern.compile("nextval\\((`(?:[^`]|``)+`\\.`(?:[^`]|``)+`)\\)");
    private static final Pattern COMPUTED = Pattern.compile("(VIRTUAL|STORED) GENERATED");

    private static final String HIDDEN_CONSTRAINTS =
            "any checks and foreign keys, which a login with privileges only on columns cannot see";

    /** The databases whose checks {@code information_schema} has been found to show to this login. */
    private final Set<String> showsChecks = ConcurrentHashMap.newKeySet();

    private final Syntax syntax;
    private final Types types;
    private final Flavor flavor;
    private final ColumnDefaults defaults;
    private final Identities identities;

    MySqlCatalog(Syntax syntax, Types types, Flavor flavor) {
        super(syntax);
        this.syntax = syntax;
        this.types = types;
        this.flavor = flavor;
        this.defaults = new ColumnDefaults(syntax, flavor);
        this.identities = new MySqlIdentities(syntax, flavor);
    }

    @Override
    public Identities identities() {
        return identities;
    }

    @Override
    protected String defaultSql(Row column) {
        return column.text("column_default");
    }

    @Override
    protected Column column(Row row) {
        String declaration = declaration(row);
        ValueType type = types.parse(declaration);
        boolean computed = COMPUTED.matcher(row.text("extra")).find();
        Counter counter = row.optional("next_value").isPresent()
                ? new Counter(
                        row.number("next_value"),
                        row.number("step"),
                        row.number("cached"),
                        row.optional("drawn_from").orElse(null))
                : null;
        return new Column(
                row.text("column_name"),
                type,
                declaration,
                row.flag("is_nullable"),
                row.optional("collation_name").map(MySqlTypes::collation).orElse(Collation.EXACT),
                computed || counter != null ? null : defaults.read(row, type),
                counter,
                computed,
                row.text("column_comment"));
    }

    /**
     * MariaDB notes a compressed column, or an old format, in a comment after the type. An SRID stands in a comment
     * that only MySQL reads.
     */
    static String declaration(Row row) {
        return row.text("column_type")
                        .replaceFirst(" /\\*[^']*\\*/$", "")
                        .replaceFirst("^geomcollection$", "geometrycollection")
                + row.optional("srs_id")
                        .map(id -> " /*!80003 SRID " + id + " */")
                        .orElse("");
    }

    @Override
    public boolean hidesDeniedColumns() {
        return true;
    }

    @Override
    public Optional<String> hiddenParts(Table table) {
        return table.extras().contains(HIDDEN_CONSTRAINTS)
                ? Optional.of("its checks and foreign keys: GRANT SELECT ON " + syntax.quote(table.name()))
                : Optional.empty();
    }

    /** Only SHOW CREATE TABLE has all of a table's options. */
    @Override
    public boolean hasOwnSettings(Sql.Source source, TableName table) throws SQLException {
        Optional<Set<String>> options =
                CreateTableText.read(source, syntax, table).map(CreateTableText::options);
        if (options.isEmpty()) {
            return true;
        }
        Set<String> ofNewTable =
                new HashSet<>(CreateTableText.optionsIn(new MySqlDdl(syntax, flavor).storageOptions()));
        if (options.get().contains(ENCRYPTED) && isEncryptedByDefault(source, table.schema())) {
            ofNewTable.add(ENCRYPTED);
        }
        return !options.get().equals(ofNewTable);
    }

    private boolean isEncryptedByDefault(Sql.Source source, String schema) throws SQLException {
        return !flavor.isMariaDb()
                && !flavor.isMySqlBefore(8_00_16)
                && view(source, "default_encryption", schema, List.of()).get(0).flag("default_encryption");
    }

    @Override
    public Map<TableName, Table> describe(Sql.Source source, Collection<TableName> names) throws SQLException {
        Map<TableName, Table> tables = new LinkedHashMap<>(super.describe(source, names));
        if (flavor.isMySqlBefore(8_00_00) || (flavor.isMariaDb() && !flavor.isMariaDbFrom(10_06_00))) {
            return tables;
        }
        for (var schema : tables.keySet().stream()
                .collect(Collectors.groupingBy(
                        TableName::schema, Collectors.mapping(TableName::name, Collectors.toList())))
                .entrySet()) {
            String query = flavor.isMariaDb() ? "mariadb_index_options" : "mysql_index_options";
            Map<String, List<Row>> parts = view(source, query, schema.getKey(), schema.getValue()).stream()
                    .collect(Collectors.groupingBy(row -> row.text("table_name")));
            for (String name : schema.getValue()) {
                Table table = Objects.requireNonNull(tables.get(new TableName(schema.getKey(), name)));
                tables.put(table.name(), IndexOptions.apply(source, table, parts.getOrDefault(name, List.of())));
            }
        }
        return tables;
    }

    @Override
    protected List<Row> query(Sql.Source source, String name, String schema, List<String> tables) throws SQLException {
        return switch (name) {
            case "columns" -> columns(source, schema, tables);
            case "indexes" ->
                plainIndexes(SystemVersioning.withoutPeriodEnds(
                        view(source, name, schema, tables),
                        flavor.isMariaDbFrom(10_03_04) ? view(source, "period_ends", schema, tables) : List.of()));
            case "foreign_keys" -> foreignKeys(source, schema, tables);
            case "references" -> references(source, schema, tables);
            case "checks" ->
                checks(source, schema, tables).stream()
                        .filter(row -> row.flag("enforced") && jsonColumn(row).isEmpty())
                        .toList();
            case "extras" -> extras(source, schema, tables);
            case "sequences" -> sequenceRows(source, schema);
            default -> view(source, name, schema, tables);
        };
    }

    /** A server that stores table names in lower case still answers for them as they were asked for. */
    private List<Row> view(Sql.Source source, String name, String schema, List<String> tables) throws SQLException {
        List<Row> rows = super.query(source, name, schema, tables);
        return respelled(rows, tables, "table_name", "child_table", "parent_table");
    }

    private List<Row> respelled(List<Row> rows, List<String> tables, String... labels) {
        if (flavor.variables().number("lower_case_table_names") == 0) {
            return rows;
        }
        Map<String, String> asked = new HashMap<>();
        tables.forEach(table -> asked.put(Names.lower(table), table));
        List<Row> result = new ArrayList<>(rows);
        for (String label : labels) {
            result.replaceAll(
                    row -> with(row, label, asked.getOrDefault(Names.lower(row.text(label)), row.text(label))));
        }
        return result;
    }

    private List<Row> columns(Sql.Source source, String schema, List<String> tables) throws SQLException {
        List<Row> rows = view(source, "columns", schema, tables);
        Map<String, String> counters = new HashMap<>();
        if (rows.stream().anyMatch(row -> row.text("extra").contains("auto_increment"))) {
            view(source, "tables", schema, tables)
                    .forEach(row -> counters.put(
                            row.text("table_name"),
                            row.optional("auto_increment").orElse("1")));
        }
        Set<List<String>> json = new HashSet<>();
        if (flavor.isMariaDb()
                && rows.stream().anyMatch(row -> row.text("column_type").equals("longtext"))) {
            checks(source, schema, tables)
                    .forEach(row ->
                            jsonColumn(row).ifPresent(column -> json.add(List.of(row.text("table_name"), column))));
        }
        List<Row> completed = new ArrayList<>();
        for (Row listed : rows) {
            boolean isJson = json.contains(List.of(listed.text("table_name"), listed.text("column_name")));
            Row row = isJson ? with(listed, "column_type", "json") : listed;
            Matcher sequence = NEXT_VALUE.matcher(row.text("column_default"));
            if (row.text("extra").contains("auto_increment")) {
                completed.add(
                        with(with(row, "next_value", counters.getOrDefault(row.text("table_name"), "1")), "step", "1"));
            } else if (flavor.isMariaDb() && sequence.matches()) {
                completed.add(withCounter(source, with(row, "drawn_from", sequence.group(1)), sequence.group(1)));
            } else {
                completed.add(defaults.complete(source, schema, row, types.parse(declaration(row))));
            }
        }
        return completed;
    }

    /** The column that this check makes one of MariaDB's JSON columns, which are text with a check of their name. */
    private Optional<String> jsonColumn(Row check) {
        String name = check.text("check_name");
        boolean implicit = flavor.isMariaDb() && check.text(CONDITION).equals("json_valid(" + syntax.quote(name) + ")");
        return implicit ? Optional.of(name) : Optional.empty();
    }

    private List<Row> checks(Sql.Source source, String schema, List<String> tables) throws SQLException {
        if (flavor.isMySqlBefore(8_00_16)) {
            return List.of();
        }
        List<Row> checks = new ArrayList<>();
        for (Row row : printedChecks(source, schema, tables)) {
            String condition = flavor.isMariaDb()
                    ? CatalogRows.withLostCharacters(source, syntax, schema, row, CONDITION)
                            .text(CONDITION)
                    : StoredExpressions.decode(source, row.text(CONDITION));
            checks.add(with(row, CONDITION, Expressions.portable(condition)));
        }
        return checks;
    }

    private List<Row> printedChecks(Sql.Source source, String schema, List<String> tables) throws SQLException {
        if (!hidesChecks(source, schema)) {
            return view(source, flavor.isMariaDb() ? "mariadb_checks" : "mysql_checks", schema, tables);
        }
        List<Row> checks = new ArrayList<>();
        for (String table : existing(source, schema, tables)) {
            CreateTableText.read(source, syntax, new TableName(schema, table))
                    .ifPresent(text -> checks.addAll(text.checks()));
        }
        return checks;
    }

    private boolean hidesChecks(Sql.Source source, String schema) throws SQLException {
        if (flavor.isMariaDb()
                && !showsChecks.contains(schema)
                && Grants.of(source).hasOnDatabase("SELECT", schema)) {
            showsChecks.add(schema);
        }
        return flavor.isMariaDb() && !showsChecks.contains(schema);
    }

    private List<String> existing(Sql.Source source, String schema, List<String> tables) throws SQLException {
        return view(source, "tables", schema, tables).stream()
                .map(row -> row.text("table_name"))
                .toList();
    }

    private List<Row> extras(Sql.Source source, String schema, List<String> tables) throws SQLException {
        Set<Row> extras = new LinkedHashSet<>();
        for (String kind : List.of("triggers", "special_indexes", "table_options", "column_options", "grants")) {
            extras.addAll(view(source, kind, schema, tables));
        }
        if (!flavor.isMariaDb()) {
            checks(source, schema, tables).stream()
                    .filter(row -> !row.flag("enforced"))
                    .forEach(row -> extras.add(with(row, "description", "unenforced check " + row.text("check_name"))));
        }
        if (hidesChecks(source, schema)) {
            for (String table : existing(source, schema, tables)) {
                if (CreateTableText.read(source, syntax, new TableName(schema, table))
                        .isEmpty()) {
                    extras.add(new Row(Map.of("table_name", table, "description", HIDDEN_CONSTRAINTS)));
                }
            }
        }
        return List.copyOf(extras);
    }

    private static List<Row> plainIndexes(List<Row> parts) {
        Function<Row, List<String>> index = row -> List.of(row.text("table_name"), row.text("index_name"));
        Set<List<String>> others = parts.stream()
                .filter(row -> !Set.of("BTREE", "HASH").contains(row.text("index_type"))
                        || row.optional("column_name").isEmpty())
                .map(index)
                .collect(Collectors.toSet());
        return parts.stream().filter(row -> !others.contains(index.apply(row))).toList();
    }

    private List<Row> foreignKeys(Sql.Source source, String schema, List<String> tables) throws SQLException {
        List<Row> parts = new ArrayList<>(view(source, "foreign_keys", schema, tables));
        if (!parts.isEmpty()) {
            Map<List<String>, Row> actions = new HashMap<>();
            Consumer<Row> keep = row -> actions.put(List.of(row.text("table_name"), row.text("constraint_name")), row);
            Function<Row, List<String>> keyOf = part -> List.of(part.text("child_table"), part.text("key_name"));
            view(source, "actions", schema, tables).forEach(keep);
            for (Row part : parts) {
                if (!actions.containsKey(keyOf.apply(part))) {
                    CreateTableText.read(source, syntax, new TableName(schema, part.text("child_table")))
                            .ifPresent(text -> text.actions().forEach(keep));
                }
            }
            parts.replaceAll(part -> {
                Row rules = actions.getOrDefault(keyOf.apply(part), part);
                return with(with(part, "on_delete", rules.text("delete_rule")), "on_update", rules.text("update_rule"));
            });
        }
        return parts;
    }

    private List<Row> references(Sql.Source source, String schema, List<String> parents) throws SQLException {
        Map<String, Set<String>> children = new TreeMap<>();
        for (Row row : view(source, "children", schema, parents)) {
            children.computeIfAbsent(row.text("child_schema"), key -> new TreeSet<>())
                    .add(row.text("child_table"));
        }
        List<Row> parts = new ArrayList<>();
        for (var group : children.entrySet()) {
            parts.addAll(foreignKeys(source, group.getKey(), List.copyOf(group.getValue())));
        }
        return respelled(parts, parents, "parent_table").stream()
                .filter(row -> row.text("parent_schema").equals(schema) && parents.contains(row.text("parent_table")))
                .toList();
    }

    private List<Row> sequenceRows(Sql.Source source, String schema) throws SQLException {
        List<Row> sequences = new ArrayList<>();
        for (Row row : view(source, "sequences", schema, List.of())) {
            sequences.add(withCounter(source, row, syntax.quote(new TableName(schema, row.text("sequence_name")))));
        }
        return sequences;
    }

    /** An increment of 0 stands for the server's {@code auto_increment_increment}. */
    private static Row withCounter(Sql.Source source, Row row, String sequence) throws SQLException {
        Row state = source.query("SELECT next_not_cached_value, IF(increment = 0, 1, increment) AS step,"
                        + " minimum_value, maximum_value, cycle_option,"
                        + " IF(cache_size > 1 AND next_not_cached_value <> start_value, cache_size, 0) AS cached FROM "
                        + sequence)
                .get(0);
        Row placed = with(with(row, "next_value", state.text("next_not_cached_value")), "step", state.text("step"));
        Row bounded =
                with(with(placed, "min_value", state.text("minimum_value")), "max_value", state.text("maximum_value"));
        return with(with(bounded, "cycles", state.text("cycle_option")), "cached", state.text("cached"));
    }
}
