package io.drover.state;

import io.drover.dialect.Database;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables of a database that a cut-over has handed to the application. No run can claim them, so no mode writes to
 * them. The marks are kept under the tables' own names, and do not depend on the source's address or triggers.
 */
public final class LiveTables {

    /** A table has gone live. */
    public static final class Refused extends DroverException {
        private static final long serialVersionUID = 1L;

        public Refused(String message) {
            super(message);
        }
    }

    /**
     * The cut-over of one table, or of one job's part of it.
     *
     * @param stateName the name of the job's row in {@code drover_table}
     * @param source the source table's label
     */
    public record Mark(TableName stateName, String source, String since) {
        public TableName table() {
            return TableState.tableOf(stateName);
        }

        public Refused refusal() {
            return new Refused(
                    table().name() + " has been live since the cut-over from " + source + " at " + since
                            + ", so Drover does not write to it: remove the job, or run \"drover cdc cutover --undo\" if that was a rehearsal.");
        }
    }

    private final Database database;
    private final Map<String, List<Mark>> byTable;

    private LiveTables(Database database, List<Mark> marks) {
        this.database = database;
        this.byTable = marks.stream().collect(Collectors.groupingBy(mark -> TableState.idOf(database, mark.table())));
    }

    /**
     * The marks that a writer of these tables must heed, whichever default schema the cut-over's connection had. It
     * throws if some cannot be read.
     */
    public static LiveTables read(Database database, Collection<TableName> tables) throws SQLException {
        return of(database, LiveMarks.near(database, tables));
    }

    /** Only the marks that this connection's own state tables hold, which no writer may go by. */
    public static LiveTables readOwn(Database database) throws SQLException {
        return of(
                database,
                LiveMarks.near(database, List.of()).stream()
                        .filter(LiveMarks::isOwn)
                        .toList());
    }

    private static LiveTables of(Database database, List<LiveMarks> stores) throws SQLException {
        Set<Mark> marks = new LinkedHashSet<>();
        for (LiveMarks store : stores) {
            marks.addAll(store.read().values());
        }
        return new LiveTables(database, List.copyOf(marks));
    }

    /** With marks that are known in another way. */
    public LiveTables and(List<Mark> more) {
        return new LiveTables(
                database, Stream.concat(all().stream(), more.stream()).toList());
    }

    public List<Mark> all() {
        return byTable.values().stream().flatMap(List::stream).toList();
    }

    /** The cut-over that forbids writes under this state name. That of one part does not stop the job of another. */
    public Optional<Mark> over(TableName stateName) {
        return allOver(stateName).findFirst();
    }

    /** The same for several names. */
    public List<Mark> overAny(Collection<TableName> stateNames) {
        return stateNames.stream().flatMap(this::allOver).distinct().toList();
    }

    private Stream<Mark> allOver(TableName stateName) {
        return byTable.getOrDefault(TableState.idOf(database, TableState.tableOf(stateName)), List.of()).stream()
                .filter(mark -> !TableState.isPart(stateName)
                        || !TableState.isPart(mark.stateName())
                        || mark.stateName().name().equalsIgnoreCase(stateName.name()));
    }

    public void expectNotLive(TableName stateName) {
        over(stateName).ifPresent(mark -> {
            throw mark.refusal();
        });
    }

    /**
     * Throws if removing rows from these tables could reach a live one. Gives the tables that it does reach.
     *
     * @param throughAnyKey whether keys without an action count too, as for {@code TRUNCATE ... CASCADE}
     */
    public Set<TableName> expectNoCascadeFrom(Collection<TableName> tables, boolean throughAnyKey) throws SQLException {
        Set<TableName> seen = new HashSet<>(tables);
        Set<TableName> reached = new HashSet<>();
        for (Collection<TableName> parents = tables; !parents.isEmpty(); ) {
            List<ForeignKey> keys = database.dialect().catalog().references(database::query, parents).stream()
                    .filter(key -> throughAnyKey || key.onDelete() != ForeignKey.Action.NO_ACTION)
                    .toList();
            LiveTables live = read(
                            database, keys.stream().map(ForeignKey::child).toList())
                    .and(all());
            for (ForeignKey key : keys) {
                reached.add(key.child());
                live.over(key.child()).ifPresent(mark -> {
                    throw new DroverException(
                            "Removing rows of " + key.parent().name() + " would cascade to a live table through "
                                    + key.name() + ". " + mark.refusal().getMessage());
                });
            }
            parents = keys.stream()
                    .filter(key -> throughAnyKey || key.onDelete() == ForeignKey.Action.CASCADE)
                    .map(ForeignKey::child)
                    .filter(seen::add)
                    .toList();
        }
        return reached;
    }

    /**
     * Marks tables as live, and takes them from whoever owns them. That waits for each owner's open transaction, and
     * no later one commits. A run that claims a table meanwhile is either among those owners or finds the mark, since
     * each side commits before it looks for the other.
     *
     * @param sources the label of each source table, by the state name of its target
     */
    public static void mark(Database database, Map<TableName, String> sources) throws SQLException {
        LiveTables before = read(database, sources.keySet());
        String now = new ServerClock(database).stamp();
        Map<LiveMarks, List<Mark>> fresh = new LinkedHashMap<>();
        sources.forEach((name, source) -> {
            for (LiveMarks store : before.over(name).isEmpty() ? storesFor(database, name) : List.<LiveMarks>of()) {
                fresh.computeIfAbsent(store, it -> new ArrayList<>()).add(new Mark(name, source, now));
            }
        });
        for (LiveMarks store : fresh.keySet()) {
            store.createIfMissing();
        }
        database.transaction(connection -> {
            for (var store : fresh.entrySet()) {
                Updates.together(
                        connection, store.getValue(), mark -> store.getKey().add(connection, mark));
            }
        });
        List<LiveMarks> stores = LiveMarks.near(database, sources.keySet());
        LiveTables live = of(database, stores);
        for (LiveMarks store : stores) {
            Map<String, TableName> claimed = store.claimed();
            claimed.values().removeIf(name -> live.over(name).isEmpty());
            Claim.revoke(store, claimed.keySet());
        }
    }

    /** Where a schema is a database or a user, no writer searches all of them, so the table's own gets the mark too. */
    private static List<LiveMarks> storesFor(Database database, TableName table) {
        String own = database.facts().schema();
        return Stream.of(own, database.dialect().ddl().hasSchemas() ? own : table.schema())
                .distinct()
                .map(schema -> new LiveMarks(database, schema))
                .toList();
    }

    /** Lets Drover write to these tables again. */
    public void lift(Collection<Mark> some) throws SQLException {
        for (LiveMarks store :
                LiveMarks.near(database, some.stream().map(Mark::table).toList())) {
            Map<String, Mark> stored = store.read();
            stored.values().retainAll(some);
            if (!stored.isEmpty()) {
                database.transaction(connection ->
                        Updates.together(connection, List.copyOf(stored.keySet()), id -> store.remove(connection, id)));
            }
        }
    }
}
