package io.drover.dialect;

import io.drover.model.Check;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Lists;
import io.drover.model.Sequence;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads definitions. The queries stand in {@code catalog.sql} beside each subclass, each under a line
 * {@code -- name: x}. In them {@code :schema} is a string literal and {@code :tables} a list of string literals.
 * They answer under these labels, with the parts of a table, index or key in order:
 *
 * <pre>
 * schemas       schema_name: those whose tables a copy takes by default
 * schemas_with  schema_name: those that have one of :tables; only where {@link Ddl#hasSchemas}
 * names         table_name: the user tables of :schema
 * tables        table_name, table_comment, row_estimate, byte_estimate
 * columns       table_name, and what {@link #column} reads
 * indexes       table_name, index_name, index_role (an Index.Role), column_name, is_descending, prefix_length
 * foreign_keys  key_name, child_schema, child_table, child_column, parent_schema, parent_table, parent_column,
 *               on_delete, on_update (as SQL writes them), timing (a ForeignKey.Timing; optional): those that leave
 * references    the same, of those that arrive
 * checks        table_name, check_name, check_condition
 * extras        table_name, description: see {@link Table#extras}
 * own_settings  optional; a row if {@link #hasOwnSettings}
 * partitions    optional; partition_name, schema_name, table_name: see {@link #partitions}
 * others        description: the views, procedures and such of :schema
 * sequences     sequence_name, next_value, step, cached (see {@link Counter}; optional): those that no identity column owns
 * </pre>
 *
 * <p>A sequence, and a column that has a counter, may also have min_value, max_value and cycles.
 */
public abstract class Catalog {
    private static final int TABLES_PER_QUERY = 500;

    private final SqlFile queries;
    private final Syntax syntax;
    private final Identities identities;

    protected Catalog(Syntax syntax) {
        this.syntax = syntax;
        this.queries = new SqlFile(getClass(), "catalog.sql");
        this.identities = new Identities(syntax, getClass());
    }

    /** The column that a row of the {@code columns} query describes. */
    protected abstract Column column(Row row);

    public Identities identities() {
        return identities;
    }

    public List<String> schemas(Sql.Source source) throws SQLException {
        return texts(query(source, "schemas", "", List.of()), "schema_name");
    }

    /**
     * The schemas of the database that have a table of this name, or may have one that the catalog hides. One that the
     * login cannot read may be left out if its owner has no access to the given schema.
     */
    public List<String> schemasWith(Sql.Source source, String table, String schema) throws SQLException {
        return texts(query(source, "schemas_with", schema, List.of(table)), "schema_name");
    }

    public List<TableName> names(Sql.Source source, String schema) throws SQLException {
        return texts(query(source, "names", schema, List.of()), "table_name").stream()
                .map(name -> new TableName(schema, name))
                .toList();
    }

    /** The objects of a schema that a copy leaves behind, such as "view open_orders". */
    public List<String> others(Sql.Source source, String schema) throws SQLException {
        return texts(query(source, "others", schema, List.of()), "description").stream()
                .filter(other -> !Capture.isOwn(other.replaceFirst("^\\w+ ", "")))
                .toList();
    }

    /** The schema's partitions that a statement can name as tables, each with the table that it is a part of. */
    public Map<String, TableName> partitions(Sql.Source source, String schema) throws SQLException {
        return (queries.has("partitions") ? query(source, "partitions", schema, List.of()) : List.<Row>of())
                .stream()
                        .collect(Collectors.toMap(
                                row -> row.text("partition_name"),
                                row -> new TableName(row.text("schema_name"), row.text("table_name"))));
    }

    public List<Sequence> sequences(Sql.Source source, String schema) throws SQLException {
        return query(source, "sequences", schema, List.of()).stream()
                .map(row -> new Sequence(
                        new TableName(schema, row.text("sequence_name")),
                        new Counter(row.number("next_value"), row.number("step"), row.number("cached")),
                        bounds(row, Sequence.Bounds.WIDEST).orElse(null)))
                .filter(sequence -> !sequence.name().isDrovers())
                .toList();
    }

    /** A column whose default draws on a sequence. */
    public record SequenceUse(TableName sequence, TableName table, String column) {}

    /** Those of these tables. A sequence whose name is not qualified is taken to be in the default schema. */
    public List<SequenceUse> sequenceUses(Sql.Source source, Collection<TableName> tables, String defaultSchema)
            throws SQLException {
        List<SequenceUse> uses = new ArrayList<>();
        for (List<TableName> group : groups(tables)) {
            for (Row row : query(source, "columns", group)) {
                TableName table = group.get(0).withName(row.text("table_name"));
                SequenceCalls.in(defaultSql(row), defaultSchema)
                        .forEach(sequence -> uses.add(new SequenceUse(sequence, table, row.text("column_name"))));
            }
        }
        return uses;
    }

    /** A column's default in its row of the catalog, as the server prints it. */
    protected String defaultSql(Row column) {
        return column.text("default_sql");
    }

    /** Whether it leaves out the columns that the login may not read. */
    public boolean hidesDeniedColumns() {
        return false;
    }

    /** What the login could not see of a table that this catalog has described, with the grant that would show it. */
    public Optional<String> hiddenParts(Table table) {
        return Optional.empty();
    }

    /**
     * Whether a table has settings that {@link #describe} leaves out, and that it would lack if this login created it
     * anew, such as its owner.
     */
    public boolean hasOwnSettings(Sql.Source source, TableName table) throws SQLException {
        return queries.has("own_settings")
                && !query(source, "own_settings", table.schema(), List.of(table.name()))
                        .isEmpty();
    }

    /** What would hide rows or values from this login, as things stand now. */
    public Restrictions restrictions(Sql.Source source) {
        return Restrictions.NONE;
    }

    /** Why a table that this catalog has described could drop a written row silently, with the remedy. */
    public Optional<String> silentLoss(Table table) {
        return Optional.empty();
    }

    /** Those of the tables that exist, in a number of queries that hardly grows with the number of tables. */
    public Map<TableName, Table> describe(Sql.Source source, Collection<TableName> names) throws SQLException {
        Map<TableName, Table> tables = new LinkedHashMap<>();
        for (List<TableName> group : groups(names)) {
            var columns = groupBy(query(source, "columns", group), "table_name");
            var indexes = groupBy(query(source, "indexes", group), "table_name");
            var keys = groupBy(query(source, "foreign_keys", group), "child_table");
            var checks = groupBy(query(source, "checks", group), "table_name");
            var extras = groupBy(query(source, "extras", group), "table_name");
            for (Row row : query(source, "tables", group)) {
                String name = row.text("table_name");
                Table table = new Table(
                        group.get(0).withName(name),
                        columns.getOrDefault(name, List.of()).stream()
                                .map(this::column)
                                .toList(),
                        indexes(indexes.getOrDefault(name, List.of())),
                        foreignKeys(keys.getOrDefault(name, List.of())),
                        checks.getOrDefault(name, List.of()).stream()
                                .map(Catalog::check)
                                .toList(),
                        Stream.concat(
                                        texts(extras.getOrDefault(name, List.of()), "description").stream(),
                                        columns.getOrDefault(name, List.of()).stream()
                                                .flatMap(this::counterBounds))
                                .toList(),
                        row.text("table_comment"),
                        new Table.Estimate(Math.max(0, row.number("row_estimate")), row.number("byte_estimate")));
                tables.put(table.name(), table);
            }
        }
        // A catalog that ignores case may answer with a table that was not asked for.
        tables.keySet().retainAll(Set.copyOf(names));
        return tables;
    }

    /** The same, but only their columns, in one query. */
    public Map<TableName, List<Column>> columns(Sql.Source source, Collection<TableName> names) throws SQLException {
        Map<TableName, List<Column>> columns = new HashMap<>();
        for (List<TableName> group : groups(names)) {
            groupBy(query(source, "columns", group), "table_name")
                    .forEach((name, rows) -> columns.put(
                            group.get(0).withName(name),
                            rows.stream().map(this::column).toList()));
        }
        return columns;
    }

    /** The foreign keys, of any table, that point at these. */
    public List<ForeignKey> references(Sql.Source source, Collection<TableName> parents) throws SQLException {
        List<ForeignKey> keys = new ArrayList<>();
        for (List<TableName> group : groups(parents)) {
            keys.addAll(foreignKeys(query(source, "references", group)));
        }
        Set<TableName> wanted = Set.copyOf(parents);
        return keys.stream()
                .filter(key -> wanted.contains(key.parent()))
                .distinct()
                .toList();
    }

    /** Runs a named query. A subclass may override this to complete rows that one query cannot give. */
    protected List<Row> query(Sql.Source source, String name, String schema, List<String> tables) throws SQLException {
        String list = tables.stream().map(syntax::string).collect(Collectors.joining(", "));
        return source.query(queries.fill(name, Map.of("schema", syntax.string(schema), "tables", list)));
    }

    private List<Row> query(Sql.Source source, String name, List<TableName> group) throws SQLException {
        return query(
                source,
                name,
                group.get(0).schema(),
                group.stream().map(TableName::name).toList());
    }

    /** A row's bounds, unless they make no difference within those of its type. */
    private static Optional<Sequence.Bounds> bounds(Row row, Sequence.Bounds ofType) {
        return row.optional("max_value")
                .map(present ->
                        Sequence.Bounds.of(row.number("min_value"), row.number("max_value"), row.flag("cycles")))
                .filter(bounds -> bounds.limits(row.number("step"), ofType));
    }

    /** A column's counter becomes an identity, which has no bounds but those of its type. */
    private Stream<String> counterBounds(Row row) {
        if (row.optional("max_value").isEmpty()) {
            return Stream.empty();
        }
        Column column = column(row);
        ValueType type = column.type();
        Sequence.Bounds ofType = type.kind() != Kind.INTEGER
                ? Sequence.Bounds.of(Integer.MIN_VALUE, Integer.MAX_VALUE, false)
                : Sequence.Bounds.of(type.minInteger(), type.maxInteger(), false);
        return bounds(row, ofType).stream()
                .map(bounds -> "bounds of the counter of column " + column.name() + " (" + bounds.describe() + ")");
    }

    static List<List<TableName>> groups(Collection<TableName> names) {
        List<List<TableName>> groups = new ArrayList<>();
        var bySchema =
                names.stream().collect(Collectors.groupingBy(TableName::schema, TreeMap::new, Collectors.toList()));
        for (List<TableName> tables : bySchema.values()) {
            groups.addAll(Lists.inParts(tables, TABLES_PER_QUERY));
        }
        return groups;
    }

    private static List<Index> indexes(List<Row> rows) {
        return groupBy(rows, "index_name").values().stream()
                .map(parts -> new Index(
                        parts.get(0).text("index_name"),
                        Index.Role.valueOf(parts.get(0).text("index_role").strip()),
                        parts.stream().map(Catalog::part).toList()))
                .toList();
    }

    private static Index.Part part(Row row) {
        return new Index.Part(row.text("column_name"), row.flag("is_descending"), (int) row.number("prefix_length"));
    }

    private static Check check(Row row) {
        return new Check(row.text("check_name"), row.text("check_condition"));
    }

    private static List<ForeignKey> foreignKeys(List<Row> rows) {
        return groupBy(rows, "child_schema", "child_table", "key_name").values().stream()
                .map(Catalog::foreignKey)
                .toList();
    }

    private static ForeignKey foreignKey(List<Row> parts) {
        Row first = parts.get(0);
        return new ForeignKey(
                first.text("key_name"),
                new TableName(first.text("child_schema"), first.text("child_table")),
                texts(parts, "child_column"),
                new TableName(first.text("parent_schema"), first.text("parent_table")),
                texts(parts, "parent_column"),
                action(first.text("on_delete")),
                action(first.text("on_update")),
                ForeignKey.Timing.valueOf(first.optional("timing").orElse("IMMEDIATE")));
    }

    private static ForeignKey.Action action(String sql) {
        return switch (sql.replace('_', ' ')) {
            case "CASCADE" -> ForeignKey.Action.CASCADE;
            case "SET NULL" -> ForeignKey.Action.SET_NULL;
            case "SET DEFAULT" -> ForeignKey.Action.SET_DEFAULT;
            default -> ForeignKey.Action.NO_ACTION;
        };
    }

    private static Map<String, List<Row>> groupBy(List<Row> rows, String... labels) {
        Function<Row, String> key = row -> Stream.of(labels).map(row::text).collect(Collectors.joining("\0"));
        return rows.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }

    private static List<String> texts(List<Row> rows, String label) {
        return rows.stream().map(row -> row.text(label)).toList();
    }
}
