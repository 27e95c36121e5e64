package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.DroverException;
import io.drover.model.Lists;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How far each consumer of each captured table has come: the rows of {@code drover_schedule}, in the source. */
public final class Schedule {
    private static final int IDS_PER_LIST = 1_000;
    private static final String UNINSTALLED = "UNINSTALLED";

    /** What a consumer needs besides the changes after its position. */
    public enum Stage {
        /** Its first copy. */
        COPYING,
        /** A comparison with the source, since changes may have escaped. */
        COMPARING,
        FOLLOWING
    }

    /**
     * One consumer of one table.
     *
     * @param position it has every change behind this
     * @param checkpoint grows with each of its acknowledgements
     * @param gaps how many of the table's it has made up for, or is making up for
     * @param failure why it has stopped; empty if it has not
     */
    public record Entry(
            TableName table,
            String consumer,
            Stage stage,
            String position,
            long checkpoint,
            long gaps,
            Duration retain,
            long rejects,
            String failure,
            String syncedAt) {

        /** A consumer that begins, or begins again, at a position. */
        public static Entry starting(
                Registration table, String consumer, Stage stage, String position, long checkpoint, Duration retain) {
            return new Entry(table.table(), consumer, stage, position, checkpoint, table.gaps(), retain, 0, "", "");
        }

        public Entry withCheckpoint(long number) {
            return new Entry(table, consumer, stage, position, number, gaps, retain, rejects, failure, syncedAt);
        }

        public Entry at(Stage newStage, String newPosition, long newRejects, Duration newRetain) {
            return new Entry(
                    table, consumer, newStage, newPosition, checkpoint + 1, gaps, newRetain, newRejects, "", syncedAt);
        }
    }

    private final Database source;

    public Schedule(Database source) {
        this.source = source;
    }

    /** Throws if the login could not record a consumer's progress. A source without the table passes. */
    public void expectWritable() throws SQLException {
        try {
            source.run(connection -> Sql.execute(connection, "UPDATE drover_schedule SET gaps = 0 WHERE 1 = 0"));
        } catch (SQLException e) {
            Server.Fault fault = source.classify(e);
            if (fault == Server.Fault.TRANSIENT) {
                throw e;
            } else if (fault != Server.Fault.ALREADY_DONE) {
                throw new DroverException("The login cannot record its progress in " + source.label() + " ("
                        + Failures.describe(e)
                        + "): connect to the primary, and grant it SELECT, INSERT, UPDATE, DELETE"
                        + " on the drover_ and cdc_ tables.");
            }
        }
    }

    static Table design(OwnTables own) {
        return own.table(
                "drover_schedule",
                own.columns(OwnTables.ID, "entry_id"),
                own.columns(OwnTables.ID, "table_id"),
                own.columns(OwnTables.NAME, "table_name", "consumer"),
                own.columns(OwnTables.ID, "stage", "synced_at"),
                own.columns(OwnTables.NUMBER, "rejects", "checkpoint_number", "gaps", "retain_seconds"),
                own.columns(OwnTables.TEXT, "shadow_position", "failure"));
    }

    /** The consumers of those of these captured tables that have any. */
    public Map<TableName, List<Entry>> read(Collection<TableName> tables) throws SQLException {
        Map<String, TableName> byId = new HashMap<>();
        tables.forEach(table -> byId.put(Registry.idOf(source, table), table));
        Map<TableName, List<Entry>> entries = new HashMap<>();
        for (Row row :
                tables.isEmpty() ? List.<Row>of() : source.query("SELECT * FROM drover_schedule ORDER BY consumer")) {
            TableName table = byId.get(row.text("table_id"));
            if (table != null) {
                entries.computeIfAbsent(table, key -> new ArrayList<>())
                        .add(new Entry(
                                table,
                                row.text("consumer"),
                                Stage.valueOf(row.text("stage")),
                                row.text("shadow_position"),
                                row.number("checkpoint_number"),
                                row.number("gaps"),
                                Duration.ofSeconds(row.number("retain_seconds")),
                                row.number("rejects"),
                                row.text("failure"),
                                row.text("synced_at")));
            }
        }
        return entries;
    }

    public void add(Connection connection, Entry entry) throws SQLException {
        Sql.update(
                connection,
                "INSERT INTO drover_schedule (entry_id, table_id, table_name, consumer, checkpoint_number) VALUES (?, ?, ?, ?, 0)",
                idOf(entry),
                Registry.idOf(source, entry.table()),
                source.display(entry.table()),
                entry.consumer());
        replace(connection, 0, entry);
    }

    /** Stores an entry, unless another process has moved it on from that checkpoint. */
    public void replace(Connection connection, long checkpoint, Entry entry) throws SQLException {
        Updates.Sequel expectOne = matched -> {
            if (matched != 1) {
                throw new Claim.Lost(entry.table());
            }
        };
        Updates.run(
                connection,
                expectOne,
                "UPDATE drover_schedule SET stage = ?, shadow_position = ?, checkpoint_number = ?, gaps = ?, retain_seconds = ?, rejects = ?, failure = NULL"
                        + " WHERE entry_id = ? AND checkpoint_number = ?",
                entry.stage().name(),
                entry.position(),
                entry.checkpoint(),
                entry.gaps(),
                entry.retain().toSeconds(),
                entry.rejects(),
                idOf(entry),
                checkpoint);
    }

    public void fail(Entry entry, String cause) throws SQLException {
        source.run(connection -> Sql.update(
                connection, "UPDATE drover_schedule SET failure = ? WHERE entry_id = ?", cause, idOf(entry)));
    }

    /** Records that these consumers have all that was committed by then. */
    public void markSynced(List<Entry> entries, OffsetDateTime time) throws SQLException {
        for (var part : Lists.inParts(entries, IDS_PER_LIST)) {
            String ids = part.stream().map(this::idOf).collect(Collectors.joining("', '", "('", "')"));
            source.run(connection -> Sql.update(
                    connection,
                    "UPDATE drover_schedule SET synced_at = ? WHERE entry_id IN " + ids,
                    time.toInstant().toString()));
        }
    }

    public String deletion(Entry entry) {
        return "DELETE FROM drover_schedule WHERE entry_id = '" + idOf(entry) + "'";
    }

    /**
     * Records an uninstall in a source that keeps other captured tables, so that it is not taken for a restore. The row
     * is under no table's id, so it is no entry.
     */
    public String uninstallMark(Registration table) {
        String id = markOf(table.table(), table.token());
        return "INSERT INTO drover_schedule (entry_id, table_id, table_name, stage) VALUES ("
                + Stream.of(id, id, source.display(table.table()), UNINSTALLED)
                        .map(source.syntax()::string)
                        .collect(Collectors.joining(", "))
                + ")";
    }

    /** Whether the installation with this token has that mark. The source must have the table. */
    public boolean wasUninstalled(TableName table, String token) throws SQLException {
        String sql = "SELECT stage FROM drover_schedule WHERE entry_id = ?";
        return !source.get(connection -> Sql.query(connection, sql, markOf(table, token)))
                .isEmpty();
    }

    private String markOf(TableName table, String token) {
        return Names.digest(UNINSTALLED + Registry.idOf(source, table) + token, 16);
    }

    private String idOf(Entry entry) {
        return Names.digest(Registry.idOf(source, entry.table()) + entry.consumer(), 16);
    }
}
