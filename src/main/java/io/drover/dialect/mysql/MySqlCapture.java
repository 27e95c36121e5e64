package io.drover.dialect.mysql;

import static io.drover.dialect.mysql.CaptureSql.fill;
import static io.drover.dialect.mysql.CaptureSql.nested;

import io.drover.dialect.Batches;
import io.drover.dialect.Capture;
import io.drover.dialect.Ddl;
import io.drover.dialect.Positions;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.dialect.TableLocks;
import io.drover.dialect.Trigger;
import io.drover.dialect.Types;
import io.drover.dialect.mysql.CascadeLinks.Link;
import io.drover.model.Column;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Three row triggers on a table, and up to two on each table from which a foreign key's action can reach it. On MariaDB
 * the gap table has one too, without which writes under LOCK TABLES could not be logged.
 */
final class MySqlCapture extends Capture {
    private static final String SET_NAMES = "SET NAMES utf8mb4";
    private static final String USE = "USE ";

    private final Types types;
    private final MySqlDdl ddl;
    private final Flavor flavor;
    private final WideColumns wide;

    MySqlCapture(Syntax syntax, Types types, MySqlDdl ddl, Flavor flavor) {
        super(syntax);
        this.types = types;
        this.ddl = ddl;
        this.flavor = flavor;
        this.wide = new WideColumns(types, flavor);
    }

    /** Long text, members and moments have no order to go by, but can be found. */
    @Override
    public boolean isComparable(Column column) {
        return switch (column.kind()) {
            case TEXT, INSTANT -> true;
            case BINARY -> !Storage.GEOMETRIES.contains(Storage.of(column).base());
            default -> super.isComparable(column);
        };
    }

    @Override
    public List<Server.Finding> check(Connection connection, Shadow shadow) throws SQLException {
        Sql.Source source = Sql.on(connection);
        TableName table = shadow.table().name();
        List<TableName> unseen = new CascadeLinks(source, syntax, types, List.of(table)).unseenAbove(table);
        return new CaptureChecks(source, syntax, flavor).of(shadow, unseen);
    }

    @Override
    public Map<TableName, String> deniedTriggers(Sql.Source source, List<Shadow> shadows) throws SQLException {
        return new DefinerChecks(source, syntax, flavor).denied(shadows);
    }

    /** Writes pass, but a dump has the trigger's text, and its restore fails on a column that is gone (error 1054). */
    @Override
    public boolean isInvalid(Sql.Source source, Trigger trigger) throws SQLException {
        String query = fill(
                "columns",
                Map.of(
                        "schema", syntax.string(trigger.table().schema()),
                        "tables", syntax.string(trigger.table().name())));
        Set<String> present = source.query(query).stream()
                .map(row -> Names.lower(syntax.quote(row.text("column_name"))))
                .collect(Collectors.toSet());
        return !present.isEmpty()
                && !CaptureSql.rowColumns(trigger.body()).map(Names::lower).allMatch(present::contains);
    }

    /** The server gives every trigger a definer, and a dump names it. */
    @Override
    public List<String> installNotes() {
        return List.of("The triggers belong to the login that installs them, so a dump of this database restores only"
                + " with that login or an administrator's (error 1227). If the application restores its own dumps,"
                + " install with its login, or remove the DEFINER clauses from the dump.");
    }

    @Override
    public Column widest(Column column, String name) {
        return wide.column(column, name);
    }

    @Override
    public List<String> createShadow(Shadow shadow, List<Column> columns) {
        List<String> elements = new ArrayList<>();
        columns.forEach(column -> elements.add(ddl.column(column)));
        if (shadow.images()) {
            elements.add(syntax.quote(Shadow.SHAPE) + " int NOT NULL DEFAULT 0");
        }
        return List.of(fill(
                "shadow",
                Map.of(
                        "shadow", syntax.quote(shadow.name()),
                        "columns", String.join(",\n  ", elements),
                        "unstamped", Long.toString(Batches.UNSTAMPED),
                        "options", ddl.storageOptions())));
    }

    @Override
    public Map<TableName, List<Trigger.Design>> design(Sql.Source source, List<Shadow> shadows) throws SQLException {
        List<TableName> tables =
                shadows.stream().map(shadow -> shadow.table().name()).toList();
        CascadeLinks links = new CascadeLinks(source, syntax, types, tables);
        Map<TableName, List<Trigger.Design>> designs = new LinkedHashMap<>();
        for (Shadow shadow : shadows) {
            List<Trigger.Design> all = new ArrayList<>();
            if (flavor.isMariaDb()) {
                // The others cannot log without it, so it is created first.
                all.add(onGapTable(shadow));
            }
            all.addAll(onTable(shadow));
            all.addAll(onAncestors(shadow, links.above(shadow.table().name())));
            designs.put(shadow.name(), all);
        }
        return designs;
    }

    private Trigger.Design onGapTable(Shadow shadow) {
        TableName gaps = Shadow.gapTable(syntax, shadow.name());
        String text = fill(
                "gap_trigger",
                Map.of(
                        "gaps",
                        syntax.quote(gaps.name()),
                        "shadow",
                        syntax.quote(shadow.name().name())));
        return designOf(gaps, triggerName(shadow, "open", text), text);
    }

    private List<Trigger.Design> onTable(Shadow shadow) {
        TableName table = shadow.table().name();
        String inserted = log(shadow, "I", "NEW.");
        String deleted = log(shadow, "D", "OLD.");
        String updated = fill(
                "update",
                Map.of(
                        "same_key", CaptureSql.unchanged(syntax, shadow.key()),
                        "updated", nested(2, List.of(log(shadow, "U", "NEW."))),
                        "deleted", nested(2, List.of(deleted)),
                        "inserted", nested(2, List.of(inserted))));
        return List.of(
                trigger(shadow, table, "AFTER INSERT", inserted),
                trigger(shadow, table, "AFTER UPDATE", updated),
                trigger(shadow, table, "AFTER DELETE", deleted));
    }

    private List<Trigger.Design> onAncestors(Shadow shadow, List<Link> links) {
        List<Trigger.Design> designs = new ArrayList<>();
        for (TableName ancestor : links.stream().map(Link::parent).distinct().toList()) {
            for (boolean deleted : List.of(true, false)) {
                Cascade cascade = new Cascade(syntax, links, shadow.table().name(), ancestor, deleted);
                CascadeWalk walk = new CascadeWalk(syntax, wide, shadow, cascade);
                if (walk.isNeeded()) {
                    designs.add(trigger(shadow, ancestor, deleted ? "BEFORE DELETE" : "BEFORE UPDATE", walk.body()));
                }
            }
        }
        return designs;
    }

    /** @param row {@code OLD.} or {@code NEW.} */
    private String log(Shadow shadow, String operation, String row) {
        String flag = syntax.string(operation);
        String key = CaptureSql.logKey(syntax, shadow, flag, column -> row + syntax.quote(column.name()));
        if (!shadow.images()) {
            return key;
        }
        List<String> columns = new ArrayList<>(List.of(Shadow.SHAPE));
        List<String> values = new ArrayList<>(List.of(Long.toString(shadow.shape())));
        for (Column column : shadow.kept()) {
            columns.add(Shadow.nameOf(syntax, column));
            values.add(row + syntax.quote(column.name()));
            if (operation.equals("U")) {
                columns.add(Shadow.beforeName(syntax, column));
                values.add("OLD." + syntax.quote(column.name()));
            }
        }
        return fill("log_image", Map.of("key", key, "image", CaptureSql.log(syntax, shadow, flag, columns, values)));
    }

    private Trigger.Design trigger(Shadow shadow, TableName table, String moment, String body) {
        String database = table.schema();
        String logging = CaptureSql.relativeTo(syntax, database, body);
        if (!database.equals(shadow.name().schema())) {
            logging = fill(
                    "in_original", Map.of("database", syntax.string(database), "body", nested(2, List.of(logging))));
        }
        String text = fill(
                "trigger",
                Map.of(
                        "moment", moment,
                        "table", syntax.quote(table.name()),
                        "record_gap", CaptureSql.relativeTo(syntax, database, handler(shadow, moment)),
                        "body", nested(2, List.of(logging))));
        String name =
                triggerName(shadow, Names.lower(moment).replace("after ", "").replace(' ', '_'), text);
        return designOf(table, name, text);
    }

    /** The handler comes first in a trigger's text, and costs a write nothing unless it runs. */
    private String handler(Shadow shadow, String moment) {
        String recordGap = CaptureSql.recordGap(syntax, shadow, moment);
        if (!flavor.isMariaDb()) {
            return recordGap;
        }
        Map<String, String> parts = Map.of("shadow", syntax.quote(shadow.name()), "record_gap", recordGap);
        return nested(2, List.of(fill("record_gap_without_opening", parts)));
    }

    /** The trigger keeps the session's character set and sql_mode, so a script has to set them. */
    private Trigger.Design designOf(TableName table, String name, String text) {
        String database = table.schema();
        String create = "CREATE TRIGGER " + syntax.quote(name) + " " + text;
        String settings = SET_NAMES + ", sql_mode = '" + MySqlEngine.SQL_MODE + "'";
        return new Trigger.Design(
                table,
                name,
                database.equals(flavor.database())
                        ? List.of(settings, create)
                        : List.of(settings, use(database), create, use(flavor.database())));
    }

    private String use(String database) {
        return USE + syntax.quote(database);
    }

    @Override
    public boolean isSessionSetting(String statement) {
        return statement.startsWith(SET_NAMES) || statement.startsWith(USE);
    }

    @Override
    public Ddl.Bracket impatience() {
        return new Ddl.Bracket(
                List.of("SET lock_wait_timeout = 1"),
                List.of("SET lock_wait_timeout = " + MySqlEngine.LOCK_WAIT_SECONDS, use(flavor.database())));
    }

    @Override
    public TableLocks locks() {
        return new MetadataLocks(syntax, flavor);
    }

    @Override
    public Set<String> schemasWithTriggers(Sql.Source source) throws SQLException {
        return schemasWithTriggersIn(source, CaptureSql.FILE);
    }

    /** The catalog shows a trigger only to a login that has TRIGGER on its table. */
    @Override
    public List<String> dropIfHidden(TableName trigger) {
        return List.of("DROP TRIGGER IF EXISTS " + syntax.quote(trigger));
    }

    @Override
    public boolean logsItsOwnTable(Trigger trigger) {
        return cascadeReads(trigger.table(), trigger.body()).isEmpty();
    }

    @Override
    public boolean logsAlike(Trigger former, Trigger.Design design, Shadow shadow) {
        return super.logsAlike(former, design, shadow)
                && cascadeReads(former.table(), former.body())
                        .equals(cascadeReads(design.table(), String.join("\n", design.create())));
    }

    /** The lines of a trigger's text that follow foreign keys. */
    private List<String> cascadeReads(TableName table, String text) {
        return CaptureSql.relativeTo(syntax, table.schema(), text)
                .lines()
                .filter(line -> line.contains(" AS drover_row "))
                .map(String::strip)
                .toList();
    }

    @Override
    public List<Trigger> triggers(Sql.Source source, Set<String> schemas) throws SQLException {
        List<Trigger> triggers = new ArrayList<>();
        for (String schema : schemas) {
            Map<String, String> inSchema = Map.of("schema", syntax.string(schema));
            Map<String, String> gapTables = gapTableVersions(source, inSchema);
            for (Row row : source.query(fill("triggers", inSchema))) {
                TableName table = new TableName(schema, row.text("table_name"));
                String name = row.text("trigger_name");
                List<String> drop = dropIfHidden(table.withName(name));
                String version = row.text("created") + gapTables.getOrDefault(table.name(), "");
                triggers.add(new Trigger(table, name, true, row.text("action_statement"), version, drop));
            }
        }
        return triggers;
    }

    /** On MariaDB nothing is logged while a gap table has another name. A rename changes its time of creation. */
    private Map<String, String> gapTableVersions(Sql.Source source, Map<String, String> inSchema) throws SQLException {
        return flavor.isMariaDb()
                ? source.query(fill("gap_tables", inSchema)).stream()
                        .collect(Collectors.toMap(row -> row.text("table_name"), row -> row.text("created")))
                : Map.of();
    }

    @Override
    public Map<TableName, String> generations(Sql.Source source, List<TableName> tables) throws SQLException {
        return TableIds.read(source, flavor, tables).orElse(Map.of());
    }

    @Override
    public Positions positions() {
        return new MySqlBatches(syntax, flavor);
    }

    /** A plain DELETE would wait for the row after its range, which may be an application's, still uncommitted. */
    @Override
    public String purge(TableName shadow, String condition, int rows) {
        boolean canSkip = flavor.isMariaDb() ? flavor.isMariaDbFrom(10_06_00) : !flavor.isMySqlBefore(8_00_01);
        return fill(
                "purge",
                Map.of(
                        "shadow",
                        syntax.quote(shadow),
                        "condition",
                        condition,
                        "rows",
                        Integer.toString(rows),
                        "skip",
                        canSkip ? "SKIP LOCKED" : ""));
    }

    @Override
    public String inScript(String statement) {
        if (!statement.contains(";")) {
            return super.inScript(statement);
        }
        return "DELIMITER $$\n" + statement + "\n$$\nDELIMITER ;";
    }
}
