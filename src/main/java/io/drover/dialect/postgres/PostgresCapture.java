package io.drover.dialect.postgres;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Declaration;
import io.drover.dialect.Dialect;
import io.drover.dialect.Positions;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.SqlFile;
import io.drover.dialect.TableLocks;
import io.drover.dialect.Trigger;
import io.drover.model.Column;
import io.drover.model.Kind;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A row trigger for each operation, and one that records a TRUNCATE as a gap. Each calls a function of its own name. A
 * function is renewed in place and keeps its name, since {@code pg_restore --clean} drops by the names in the backup.
 */
final class PostgresCapture extends Capture {
    static final SqlFile SQL = new SqlFile(PostgresCapture.class, "capture.sql");

    private static final List<String> EVENTS = List.of("insert", "update", "delete", "truncate");

    /** The types that are read as text, and still have an equality that finds their values. */
    private static final Pattern WITH_EQUALITY = Pattern.compile(
            "(.*\\.)?(citext|ltree)|inet|cidr|macaddr8?|interval.*|bit( varying)?|time with time zone|\\w+range");

    private final PostgresSyntax postgres;
    private final PostgresTypes types;
    private final Snapshots snapshots;

    PostgresCapture(PostgresSyntax syntax, PostgresTypes types, PostgresSettings settings) {
        super(syntax);
        this.postgres = syntax;
        this.types = types;
        this.snapshots = new Snapshots(syntax, settings.history());
    }

    @Override
    public boolean isComparable(Column column) {
        return super.isComparable(column)
                || PostgresTypes.isEnum(column)
                || WITH_EQUALITY
                        .matcher(Declaration.parse(column.declaration()).name())
                        .matches();
    }

    @Override
    public List<Server.Finding> check(Connection connection, Shadow shadow) throws SQLException {
        TableName table = shadow.table().name();
        Row facts = factsOf(table, facts(Sql.on(connection), List.of(table)));
        String owner = syntax.quote(facts.text("owner"));
        List<Server.Finding> findings = new ArrayList<>();
        if (facts.flag("is_standby")) {
            findings.add(new Server.Finding(true, "the server is a standby; capture from its primary"));
        }
        if (!facts.flag("is_owned")) {
            findings.add(new Server.Finding(
                    true,
                    "only the owner of " + table + " can manage its triggers; log in as " + owner
                            + ", or grant that role to this login"));
        } else if (!facts.flag("may_create")) {
            findings.add(new Server.Finding(
                    true,
                    "the shadow table and functions of " + table + " belong in its schema; run GRANT CREATE ON SCHEMA "
                            + syntax.quote(table.schema()) + " TO " + owner));
        }
        if (facts.flag("is_unlogged")) {
            findings.add(new Server.Finding(
                    false, table + " is unlogged, so a crash empties it unseen; run verify --repair after one"));
        }
        return findings;
    }

    @Override
    public Map<TableName, String> deniedTriggers(Sql.Source source, List<Shadow> shadows) throws SQLException {
        if (shadows.isEmpty()) {
            return Map.of();
        }
        String names = shadows.stream()
                .map(it -> Stream.of(
                                it.table().name().schema(),
                                it.table().name().name(),
                                it.name().name())
                        .map(name -> syntax.string(name) + "::name")
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", "));
        Map<TableName, String> causes = new HashMap<>();
        for (Row row : source.query(SQL.fill("denied", Map.of("names", names)))) {
            String owner = syntax.quote(row.text("owner"));
            String shadow = syntax.quote(tableOf(row).withName(row.text("shadow_name")));
            String remedy = row.flag("may_insert")
                    ? "ALTER TABLE " + shadow + " DISABLE ROW LEVEL SECURITY"
                    : "GRANT INSERT ON " + shadow + " TO " + owner;
            causes.put(
                    tableOf(row),
                    "Its triggers run as " + owner
                            + ", who may not write to its shadow table, so changes are escaping: run " + remedy
                            + ". Its consumers are then compared with it.");
        }
        return causes;
    }

    @Override
    public Column widest(Column column, String name) {
        String declaration = widest(column);
        ValueType type = types.parse(declaration);
        return Column.of(name, type.kind() == Kind.UNSUPPORTED ? ValueType.text(0) : type, declaration);
    }

    static boolean isLoggedAsText(Column column) {
        return widest(column).equals("text");
    }

    /** Most types that are read as text stay as they are, since their text would follow the writer's settings. */
    static String widest(Column column) {
        if (column.kind() == Kind.INTEGER) {
            return "bigint";
        }
        String plain = column.declaration().replaceFirst("\\([-\\d,]+\\)(?=( with.*)?(\\[])?$)", "");
        if (PostgresTypes.isEnum(column) || plain.matches("character varying|name|(.*\\.)?citext")) {
            return "text";
        }
        // Without a length, these two would mean a length of one.
        return plain.replaceFirst("^character(?=(\\[])?$)", "bpchar")
                .replaceFirst("^bit(?=(\\[])?$)", "bit varying")
                .replaceFirst("^interval [a-z ]+", "interval");
    }

    @Override
    public List<String> createShadow(Shadow shadow, List<Column> columns) {
        String definitions = columns.stream()
                .map(column -> syntax.quote(column.name()) + " " + column.declaration())
                .collect(Collectors.joining(",\n  "));
        return List.of(SQL.fill(
                "shadow",
                Map.of(
                        "shadow",
                        syntax.quote(shadow.name()),
                        "columns",
                        definitions,
                        "image_columns",
                        shadow.images() ? SQL.fill("image_columns", Map.of()) : "")));
    }

    @Override
    public List<String> allowImages(Table stored, Dialect dialect) {
        String alter = SQL.fill("allow_images", Map.of("shadow", syntax.quote(stored.name())));
        return stored.findColumn(Shadow.SHAPE).isPresent()
                ? List.of()
                : List.of(postgres.patiently(stored.name(), alter));
    }

    /** A login that could follow the table before it had a gap table can go on. */
    @Override
    public List<String> share(Shadow shadow) {
        TableName gaps = Shadow.gapTable(syntax, shadow.name());
        String origin = "SELECT " + literal(shadow.table().name()) + "::regclass::oid";
        return List.of(
                postgres.patiently(shadow.name(), share(List.of(shadow.name(), gaps), origin)),
                postgres.block(
                        SQL.fill("copy_grants", Map.of("shadow", literal(shadow.name()), "gaps", literal(gaps)))));
    }

    @Override
    public List<String> shareState(List<TableName> tables) {
        return List.of(share(tables, SQL.fill("captured_tables", Map.of())));
    }

    private String share(List<TableName> tables, String origins) {
        String list = tables.stream()
                .map(table -> "to_regclass(" + literal(table) + ")")
                .collect(Collectors.joining(", "));
        return postgres.block(SQL.fill("share", Map.of("tables", list, "origins", origins)));
    }

    private String literal(TableName table) {
        return syntax.string(syntax.quote(table));
    }

    /** Each attempt ends after a few seconds, so that the session which blocks it can be named. */
    @Override
    public TableLocks locks() {
        String family = SQL.fill("family", Map.of());
        return new TableLocks(
                table -> List.of(SQL.fill("blockers", Map.of("table", literal(table), "family", family)))) {
            @Override
            public void execute(Database database, Connection session, String statement, Duration queueTime)
                    throws SQLException {
                Sql.transaction(session, it -> Sql.execute(it, List.of(SQL.fill("brief_wait", Map.of()), statement)));
            }
        };
    }

    @Override
    public Set<String> schemasWithTriggers(Sql.Source source) throws SQLException {
        return schemasWithTriggersIn(source, SQL);
    }

    /** A table that was dropped has taken its triggers along, but not their functions. */
    @Override
    public List<String> dropShadow(TableName shadow) {
        String name = syntax.quote(shadow);
        return List.of(postgres.block(SQL.fill("drop_shadow", Map.of("shadow", name, "mention", literal(shadow)))));
    }

    @Override
    public Map<TableName, List<Trigger.Design>> design(Sql.Source source, List<Shadow> shadows) throws SQLException {
        Map<TableName, Row> tables = facts(
                source, shadows.stream().map(shadow -> shadow.table().name()).toList());
        Set<String> schemas = tables.keySet().stream().map(TableName::schema).collect(Collectors.toSet());
        Map<TableName, List<Row>> present =
                triggerRows(source, schemas).stream().collect(Collectors.groupingBy(PostgresCapture::tableOf));
        Map<TableName, List<Trigger.Design>> designs = new LinkedHashMap<>();
        for (Shadow shadow : shadows) {
            Row facts = factsOf(shadow.table().name(), tables);
            List<Row> triggers = present.getOrDefault(shadow.table().name(), List.of());
            designs.put(
                    shadow.name(),
                    EVENTS.stream()
                            .map(event -> design(shadow, event, facts, triggers))
                            .toList());
        }
        return designs;
    }

    /** The function belongs to the table's owner, who could otherwise have a cast run with the installer's rights. */
    private Trigger.Design design(Shadow shadow, String event, Row facts, List<Row> present) {
        TableName table = shadow.table().name();
        String name = triggerName(shadow, event, event + syntax.quote(table));
        String body = "\n" + new TriggerBodies(syntax, shadow, facts).of(event) + "\n";
        String owner = facts.text("owner");
        boolean truncate = event.equals("truncate");
        Map<String, String> values = Map.of(
                "name", syntax.quote(name),
                "function", syntax.quote(table.withName(name)),
                "table", syntax.quote(table),
                "shadow", syntax.quote(shadow.name()),
                "gaps", syntax.quote(Shadow.gapTable(syntax, shadow.name())),
                "owner", syntax.quote(owner),
                "body", PostgresSyntax.dollarQuoted(body),
                "timing", (truncate ? "BEFORE " : "AFTER ") + event.toUpperCase(Locale.ROOT),
                "unit", truncate ? "STATEMENT" : "ROW");
        String function = SQL.fill("function", values);
        String fireAlways = SQL.fill("fire_always", values);
        boolean isOutdated = present.stream()
                .filter(row -> row.text("trigger_name").equals(name))
                .anyMatch(row -> !row.flag("fires_always")
                        || !row.text("body").equals(body)
                        || !row.text("owner").equals(owner));
        // The lock of ALTER TABLE also waits for the writers that have run the former function.
        return new Trigger.Design(
                table,
                name,
                List.of(function, postgres.patiently(table, SQL.fill("trigger", values) + ";\n      " + fireAlways)),
                isOutdated ? List.of(function, postgres.patiently(table, fireAlways)) : List.of());
    }

    /** No isolation shows uncommitted rows here, but their writers hold a lock. */
    @Override
    public boolean hasOpenWrites(Connection connection, TableName shadow, String position) throws SQLException {
        return !Sql.query(connection, SQL.fill("open_writes", Map.of("shadow", syntax.string(syntax.quote(shadow)))))
                .isEmpty();
    }

    /** A partition's copy of a trigger is not listed, but counts towards the state of its original. */
    @Override
    public List<Trigger> triggers(Sql.Source source, Set<String> schemas) throws SQLException {
        return triggerRows(source, schemas).stream().map(this::trigger).toList();
    }

    private List<Row> triggerRows(Sql.Source source, Set<String> schemas) throws SQLException {
        if (schemas.isEmpty()) {
            return List.of();
        }
        String list = schemas.stream().map(syntax::string).collect(Collectors.joining(", "));
        return source.query(SQL.fill("triggers", Map.of("schemas", list, "family", SQL.fill("family", Map.of()))));
    }

    private Trigger trigger(Row row) {
        TableName table = tableOf(row);
        String name = row.text("trigger_name");
        String drop = "DROP TRIGGER " + syntax.quote(name) + " ON " + syntax.quote(table);
        if (isOwn(name) && name.equals(row.text("function_name"))) {
            String function = syntax.quote(new TableName(row.text("function_schema"), name)) + "()";
            drop += ";\n      "
                    + SQL.fill("drop_function", Map.of("function", function, "signature", syntax.string(function)));
        }
        return new Trigger(
                table,
                name,
                row.flag("is_enabled"),
                row.text("body") + "\n" + row.text("arguments"),
                row.text("version"),
                List.of(postgres.patiently(table, drop)));
    }

    /** A table's files change when it is truncated or rewritten, and when a partition comes or goes. */
    @Override
    public Map<TableName, String> generations(Sql.Source source, List<TableName> tables) throws SQLException {
        String history = snapshots.refreshHistory(source);
        Map<TableName, String> generations = new HashMap<>();
        facts(source, tables).forEach((table, facts) -> generations.put(table, history + "/" + facts.text("storage")));
        return generations;
    }

    @Override
    public Positions positions() {
        return snapshots;
    }

    @Override
    public String purge(TableName shadow, String condition, int rows) {
        return SQL.fill(
                "purge",
                Map.of("shadow", syntax.quote(shadow), "condition", condition, "rows", Integer.toString(rows)));
    }

    private Map<TableName, Row> facts(Sql.Source source, List<TableName> tables) throws SQLException {
        if (tables.isEmpty()) {
            return Map.of();
        }
        String names = tables.stream()
                .map(table ->
                        "(" + syntax.string(table.schema()) + "::name, " + syntax.string(table.name()) + "::name)")
                .collect(Collectors.joining(", "));
        return source.query(SQL.fill("tables", Map.of("names", names, "family", SQL.fill("family", Map.of())))).stream()
                .collect(Collectors.toMap(PostgresCapture::tableOf, row -> row));
    }

    /** A table that has just been dropped has no facts, which must not fail the others. */
    private static Row factsOf(TableName table, Map<TableName, Row> facts) {
        return facts.getOrDefault(table, new Row(Map.of()));
    }
}
