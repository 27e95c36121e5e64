package io.drover.state;

import io.drover.dialect.Database;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The sources from which Drover has filled each table of a database: a memo for each source and part of a table. */
public final class TableSources {

    /** Which rows of its table a job writes. */
    public enum Extent {
        /** All of them: it deletes the rows that its source lacks. */
        WHOLE,
        /** Those that its {@code where} or its source's keys select, which may be another source's too. */
        SOME,
        /** Those that the job marks as its own, or changes on purpose whoever wrote them. */
        SHARE,
        /** It only adds rows. */
        APPENDED;

        /** Whether its rows are its own although no condition selects them. */
        public boolean ownsItsRows() {
            return this == WHOLE || this == SOME;
        }
    }

    /**
     * One source of a table.
     *
     * @param server a digest of what the server says of itself
     * @param addresses a digest of each URL by which it was reached, without secrets, the latest last
     * @param table the source table's label; empty if the rows may come from any table of the database
     * @param part a digest of what selects the job's rows
     * @param slot tells this source's parts apart, and stays the same when a condition is edited. A second line names
     *     a job whose record replaces that of the first line alone, as when the job has been given a condition.
     * @param condition the target's SQL for the job's rows; empty if there is none
     */
    public record Source(
            String database,
            String server,
            List<String> addresses,
            String table,
            Extent extent,
            String part,
            String slot,
            String condition) {

        private static final int MAX_ADDRESSES = 8;

        /** A new URL keeps the server's identity, and a restart, a failover or an upgrade keeps the URL. */
        public boolean isOn(String otherServer, List<String> otherAddresses) {
            return server.equals(otherServer) || !Collections.disjoint(addresses, otherAddresses);
        }

        public boolean isOnServerOf(Source other) {
            return isOn(other.server, other.addresses);
        }

        /** With the URLs that are known of it, so that one run by another URL does not make the usual one unknown. */
        public Source withAddressesIn(List<Source> known) {
            List<String> all = Stream.concat(
                            known.stream()
                                    .filter(this::isSameAs)
                                    .flatMap(it -> it.addresses.stream())
                                    .filter(address -> !addresses.contains(address)),
                            addresses.stream())
                    .distinct()
                    .toList();
            List<String> latest = all.subList(Math.max(0, all.size() - MAX_ADDRESSES), all.size());
            return new Source(database, server, latest, table, extent, part, slot, condition);
        }

        public String label() {
            return table.isEmpty() ? "the database " + database : table;
        }

        public boolean isSameAs(Source other) {
            return database.equals(other.database)
                    && isOnServerOf(other)
                    && (table.isEmpty() || other.table.isEmpty() || table.equals(other.table));
        }

        /** As the source of a copy that has replaced every row, whatever its own rows are. */
        public void recordAlone(Connection connection, TableState target) throws SQLException {
            Updates.run(connection, FORGET, target.id());
            insert(connection, target);
        }

        /** In place of the sources whose rows it has overwritten. */
        public void record(Connection connection, TableState target) throws SQLException {
            switch (extent) {
                case WHOLE -> recordAlone(connection, target);
                case APPENDED -> Memos.replace(connection, target.id(), memoName(), part, toJson());
                case SOME, SHARE -> {
                    Updates.run(
                            connection,
                            FORGET + " AND (memo_name IN (?, ?) OR purpose = ?)",
                            target.id(),
                            memoName(),
                            memoName(slot.split("\n", -1)[0]),
                            part);
                    insert(connection, target);
                }
            }
        }

        public void forget(Connection connection, TableState target) throws SQLException {
            Memos.forget(connection, target, memoName());
        }

        private static Source parse(Row row) {
            List<String> parts = ((List<?>) Objects.requireNonNull(Json.read(row.text("memo"))))
                    .stream().map(String::valueOf).toList();
            return new Source(
                    parts.get(0),
                    parts.get(1),
                    List.of(parts.get(2).split(" ", -1)),
                    parts.get(3),
                    Extent.valueOf(parts.get(4)),
                    row.text("purpose"),
                    parts.get(5),
                    parts.size() > 6 ? parts.get(6) : "");
        }

        private void insert(Connection connection, TableState target) throws SQLException {
            Memos.insert(connection, target.id(), memoName(), part, toJson());
        }

        private String memoName() {
            return memoName(slot);
        }

        private String memoName(String ofSlot) {
            return MEMO + Names.digest(Json.write(List.of(database, table, ofSlot)), 16);
        }

        private String toJson() {
            return Json.write(
                    List.of(database, server, String.join(" ", addresses), table, extent.name(), slot, condition));
        }
    }

    private static final String MEMO = "source ";
    private static final String IS_SOURCE = "memo_name LIKE '" + MEMO + "%'";
    private static final String SELECT = "SELECT table_id, purpose, memo FROM drover_memo WHERE " + IS_SOURCE;
    private static final String FORGET = "DELETE FROM drover_memo WHERE table_id = ? AND " + IS_SOURCE;

    private final Map<String, List<Source>> byTable = new HashMap<>();

    private TableSources() {}

    public static TableSources read(Database database, TableStates states) throws SQLException {
        TableSources sources = new TableSources();
        if (states.isStored()) {
            for (Row row : database.query(SELECT)) {
                sources.byTable
                        .computeIfAbsent(row.text("table_id"), id -> new ArrayList<>())
                        .add(Source.parse(row));
            }
        }
        return sources;
    }

    /** Those of one table, in a database that has the state tables. */
    public static List<Source> readOne(Database database, TableName table) throws SQLException {
        String id = TableState.idOf(database, table);
        return database.get(connection -> Sql.query(connection, SELECT + " AND table_id = ?", id)).stream()
                .map(Source::parse)
                .toList();
    }

    /** The table that a label names in its database. Where the schema is the database, the label has that once. */
    public static TableName tableName(String database, String label) {
        String rest = label.substring(database.length() + 1);
        int dot = rest.indexOf('.');
        return dot < 0 ? new TableName(database, rest) : new TableName(rest.substring(0, dot), rest.substring(dot + 1));
    }

    /** Forgets the sources of tables whose rows are no longer theirs. */
    public static void forget(Database database, List<TableState> tables) throws SQLException {
        database.transaction(connection -> Updates.together(connection, tables, table -> {
            Updates.run(connection, FORGET, table.id());
            Updates.run(connection, "UPDATE drover_table SET content_source = NULL WHERE table_id = ?", table.id());
        }));
    }

    /** Empty for a table that only an earlier release has written. Its state then has the last source's label. */
    public List<Source> of(TableState table) {
        return byTable.getOrDefault(table.id(), List.of());
    }
}
