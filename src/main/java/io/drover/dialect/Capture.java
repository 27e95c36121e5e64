package io.drover.dialect;

import io.drover.model.Column;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An engine's triggers and shadow tables, as {@link Shadow} describes them. Their text stands in {@code capture.sql}
 * beside each subclass. The application must not notice them: its generated ids and row counts stay as they were, it
 * needs no new grant, and no change of a name, a column or a shadow table makes its writes fail.
 */
public abstract class Capture {
    private static final Pattern OWN_TRIGGER = Pattern.compile("(?i)drover_.*_\\p{XDigit}{8}");
    private static final int CAUSE_LENGTH = 30;

    /**
     * A statement of the application that triggers would make fail.
     *
     * @param isCertain whether it was found. If not, it could not be ruled out, and the message lacks its full stop.
     */
    public record Hazard(boolean isCertain, String message) {}

    protected final Syntax syntax;

    protected Capture(Syntax syntax) {
        this.syntax = syntax;
    }

    /** Whether Drover gave a trigger this name. */
    public static boolean isOwn(String trigger) {
        return OWN_TRIGGER.matcher(trigger).matches();
    }

    /**
     * A name that changes with the trigger's text. So a new trigger is created before the one that it replaces is
     * dropped, and no change falls between them.
     *
     * @param text all of its definition, except the name and what {@link Trigger.Design#repair} can change
     */
    protected final String triggerName(Shadow shadow, String event, String text) {
        return syntax.distinctName(
                syntax.fold("drover_") + shadow.table().name().name() + syntax.fold("_" + event), text);
    }

    /** Runs a query in which {@code :schemas} is a list of these. */
    protected final List<Row> inSchemas(Sql.Source source, SqlFile file, String query, Collection<String> schemas)
            throws SQLException {
        String names = schemas.stream().map(syntax::string).collect(Collectors.joining(", "));
        return schemas.isEmpty() ? List.of() : source.query(file.fill(query, Map.of("schemas", names)));
    }

    /** Runs a file's query {@code generations} over the tables' schemas, and gives each table's text of this label. */
    protected final Map<TableName, String> generationsIn(
            Sql.Source source, SqlFile file, String label, List<TableName> tables) throws SQLException {
        Set<TableName> wanted = Set.copyOf(tables);
        return inSchemas(
                        source,
                        file,
                        "generations",
                        tables.stream().map(TableName::schema).distinct().toList())
                .stream()
                .filter(row -> wanted.contains(tableOf(row)))
                .collect(Collectors.toMap(Capture::tableOf, row -> row.text(label)));
    }

    protected static TableName tableOf(Row row) {
        return new TableName(row.text("schema_name"), row.text("table_name"));
    }

    /** Whether a column can be part of a key: a trigger can read it, and a query can find its exact values. */
    public boolean isComparable(Column column) {
        return syntax.canRange(column);
    }

    /** Why this table cannot be captured so, or what its owner should know first. It writes nothing. */
    public List<Server.Finding> check(Connection connection, Shadow shadow) throws SQLException {
        return List.of();
    }

    /** For each table whose triggers have lost the right to fill its shadow table, the cause and the remedy. */
    public Map<TableName, String> deniedTriggers(Sql.Source source, List<Shadow> shadows) throws SQLException {
        return Map.of();
    }

    /** Whether one of Drover's triggers harms the application as its table is now, and must be renewed or dropped. */
    public boolean isInvalid(Sql.Source source, Trigger trigger) throws SQLException {
        return trigger.failsWrites();
    }

    /** What a first trigger on this table would break. */
    public List<Hazard> hazards(Sql.Source source, TableName table) throws SQLException {
        return List.of();
    }

    /** What the owner of a database should know about having triggers. An install says it once. */
    public List<String> installNotes() {
        return List.of();
    }

    /** What has since been added to the application, and is broken by the triggers on these tables. */
    public List<Hazard> newHazards(Sql.Source source, List<TableName> tables) throws SQLException {
        return List.of();
    }

    /** Alters a shadow column that is wide enough, but may lack characters of the one that is wanted now. */
    public List<String> recode(Table shadow, Column present, Column wanted) {
        return List.of();
    }

    /**
     * The nullable shadow column for a column of the table. It is of the same kind, and as wide as the kind allows, so
     * that the table's column can be widened without a trigger failing or cutting a value.
     */
    public abstract Column widest(Column column, String name);

    /** The shadow table's columns, but for its own. */
    public final List<Column> columns(Shadow shadow) {
        List<Column> columns = new ArrayList<>();
        shadow.kept().forEach(column -> columns.add(widest(column, Shadow.nameOf(syntax, column))));
        if (shadow.images()) {
            shadow.kept().forEach(column -> columns.add(widest(column, Shadow.beforeName(syntax, column))));
        }
        return columns;
    }

    /**
     * Creates the shadow table with these columns and its own, its index, and what else it needs. Each of its own but
     * the operation has a default, so that rows can be copied in from a hand-made table.
     */
    public abstract List<String> createShadow(Shadow shadow, List<Column> columns);

    /** Adds those of its own columns that a shadow table needs for images, and lacks. Its rows stay mere keys. */
    public List<String> allowImages(Table stored, Dialect dialect) {
        Column shape = dialect.types().column(syntax.fold(Shadow.SHAPE), ValueType.integer(32));
        return stored.findColumn(Shadow.SHAPE).isPresent()
                ? List.of()
                : List.of(dialect.ddl().addColumn(stored.name(), shape));
    }

    /** A gap table is a shadow table without a key, so it is read, purged and dropped like one. */
    public final List<String> createGapTable(Shadow shadow, Types types) {
        return createShadow(
                new Shadow(shadow.table(), Shadow.gapTable(syntax, shadow.name()), List.of(), false),
                List.of(types.column(syntax.fold(Shadow.CAUSE), ValueType.text(CAUSE_LENGTH))));
    }

    /** Gives a table's shadow and gap tables the owner and the grants that its backups and its triggers need. */
    public List<String> share(Shadow shadow) {
        return List.of();
    }

    /** The same for the state tables in a captured source. */
    public List<String> shareState(List<TableName> tables) {
        return List.of();
    }

    /** Drops all that {@link #createShadow} made. */
    public List<String> dropShadow(TableName shadow) {
        return List.of("DROP TABLE " + syntax.quote(shadow));
    }

    /**
     * While DDL waits for an open transaction, all later users of the table wait behind it. This makes a session give up
     * soon, where its statements cannot say so themselves.
     */
    public Ddl.Bracket impatience() {
        return Ddl.Bracket.NONE;
    }

    /** Whether a statement of {@link #design} only sets up the session for the next one. */
    public boolean isSessionSetting(String statement) {
        return false;
    }

    public abstract TableLocks locks();

    /** By the shadow table that they fill, the triggers on any table. For the same input their names are the same. */
    public abstract Map<TableName, List<Trigger.Design>> design(Sql.Source source, List<Shadow> shadows)
            throws SQLException;

    /** The triggers on the tables of these schemas, whoever made them. */
    public abstract List<Trigger> triggers(Sql.Source source, Set<String> schemas) throws SQLException;

    /** The schemas that have a trigger which may be Drover's, in all the catalog that the login sees. */
    public abstract Set<String> schemasWithTriggers(Sql.Source source) throws SQLException;

    /** Runs a file's query {@code trigger_schemas}. */
    protected static Set<String> schemasWithTriggersIn(Sql.Source source, SqlFile file) throws SQLException {
        return source.query(file.fill("trigger_schemas", Map.of())).stream()
                .map(row -> row.text("schema_name"))
                .collect(Collectors.toSet());
    }

    /** Where the catalog hides triggers from a login that may not drop them, a statement that then fails. */
    public List<String> dropIfHidden(TableName trigger) {
        return List.of();
    }

    /** Whether one of Drover's triggers logs changes of the table that it is on, and not cascades to another. */
    public boolean logsItsOwnTable(Trigger trigger) {
        return true;
    }

    /** Whether a trigger of an earlier release, which records no gaps, logs all that this design would. */
    public boolean logsAlike(Trigger former, Trigger.Design design, Shadow shadow) {
        String shape = Long.toString(shadow.shape());
        return former.body().contains(syntax.quote(shadow.name()))
                && (!shadow.images()
                        || former.body().contains(shape)
                        || design.create().stream().noneMatch(statement -> statement.contains(shape)));
    }

    /**
     * For each table of which the engine shows it, a text that changes when rows leave without a trigger, as by
     * TRUNCATE. It may also change when none did, at the price of a comparison, but through no ordinary write
     * other than the first of a table or a partition.
     */
    public Map<TableName, String> generations(Sql.Source source, List<TableName> tables) throws SQLException {
        return Map.of();
    }

    public Positions positions() {
        return new Batches(syntax);
    }

    /** A shadow table as the FROM of a query that has a condition of {@link Positions#after} alone, and may not wait. */
    public String withoutWaiting(TableName shadow) {
        return syntax.from(shadow);
    }

    /** The same for a query that also has one of {@link Positions#upTo}, and so must skip no row. */
    public String settled(TableName shadow) {
        return syntax.from(shadow);
    }

    /** Whether a transaction that is still open may have written to a shadow table, after this position. */
    public boolean hasOpenWrites(Connection connection, TableName shadow, String position) throws SQLException {
        int isolation = connection.getTransactionIsolation();
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
        try {
            return Sql.one(
                                    connection,
                                    "SELECT COUNT(*) AS found FROM " + syntax.quote(shadow) + " WHERE "
                                            + positions().after(position))
                            .number("found")
                    > 0;
        } finally {
            connection.setTransactionIsolation(isolation);
        }
    }

    /** Deletes at most so many rows that meet a condition of {@link Positions#upTo} and more. It delays no writer. */
    public abstract String purge(TableName shadow, String condition, int rows);

    /** A statement as it stands in a script for the engine's own client, with what ends it there. */
    public String inScript(String statement) {
        return statement + ";";
    }
}
