package io.drover.copy;

import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Failures;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Kind;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks, before a group is published, each foreign key that will touch its new rows. */
final class LinkCheck {
    private final Database target;
    private final Map<TableName, TableLoad> loaded = new LinkedHashMap<>();
    private final Set<TableName> absent = new HashSet<>();
    private final List<ForeignKey> incoming;
    private final TableStates states;
    private final Set<ForeignKey> broken = new HashSet<>();

    LinkCheck(List<TableLoad> loaded, List<TableLoad> members, List<ForeignKey> incoming, TableStates states) {
        this.target = loaded.get(0).target();
        this.incoming = incoming;
        this.states = states;
        loaded.forEach(load -> this.loaded.put(load.name(), load));
        members.stream()
                .filter(load -> load.table().existing() == null && !this.loaded.containsKey(load.name()))
                .forEach(load -> absent.add(load.name()));
    }

    /** The keys that exist now and point at any of these tables. */
    List<ForeignKey> pointingAt(List<TableLoad> parents) {
        Set<TableName> names = parents.stream().map(TableLoad::name).collect(Collectors.toSet());
        return incoming.stream().filter(key -> names.contains(key.parent())).toList();
    }

    /** The keys of a new table, but for those to a parent that failed to arrive. */
    List<ForeignKey> keysOf(TableLoad child) {
        return child.table().target().foreignKeys().stream()
                .filter(key -> !absent.contains(key.parent()))
                .toList();
    }

    /** Whether every row has its parent, so that the engine may be told to trust the key. */
    boolean holds(ForeignKey key) {
        return !broken.contains(key);
    }

    void check() throws SQLException {
        sieveKeptTables();
        for (TableLoad load : loaded.values()) {
            if (load.plan().strategy().renames()) {
                checkNewTable(load);
            }
        }
        for (ForeignKey key : incoming) {
            TableLoad parent = loaded.get(key.parent());
            TableLoad child = loaded.get(key.child());
            boolean keepsItsRows = child == null || child.plan().strategy() == Strategy.APPEND;
            if (parent != null && parent.plan().strategy() != Strategy.APPEND && keepsItsRows) {
                checkOutsider(key, parent);
            }
        }
    }

    private void sieveKeptTables() throws SQLException {
        List<TableLoad> kept = loaded.values().stream()
                .filter(load -> !load.plan().strategy().renames())
                .toList();
        for (TableLoad load : kept) {
            if (load.plan().strategy() == Strategy.APPEND) {
                new Sieve(load).rejectDuplicates();
            }
        }
        boolean found = true;
        while (found) {
            found = false;
            for (TableLoad load : kept) {
                for (ForeignKey key : keysOf(load)) {
                    found |= willHaveColumns(key) && new Sieve(load).rejectOrphans(key, futureRowsOf(key.parent()));
                }
            }
        }
    }

    private void checkNewTable(TableLoad load) throws SQLException {
        for (ForeignKey key : load.table().target().foreignKeys()) {
            if (absent.contains(key.parent())) {
                load.report()
                        .problem("Foreign key " + key.name() + " was not created, as " + key.parent() + " failed.");
            } else {
                report(load, key, countOrphans(load, key));
            }
        }
    }

    /** Columns that the engine cannot compare cannot be linked either, which adding the key will report. */
    private long countOrphans(TableLoad load, ForeignKey key) throws SQLException {
        try {
            return Orphans.count(target, key, load.claim().staging(), futureRowsOf(key.parent()));
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            load.report()
                    .problem("Foreign key " + key.name() + " could not be checked (" + Failures.describe(e) + ").");
            broken.add(key);
            return 0;
        }
    }

    /** Drover's own copy of a child may lag behind its parent. A table of the user's is never left broken. */
    private void checkOutsider(ForeignKey key, TableLoad parent) throws SQLException {
        String refusal = "Left as it was, since foreign key " + key.name() + " of " + key.child();
        if (!willHaveColumns(key)) {
            throw new DroverException(refusal + " points at a column of " + key.parent()
                    + " that the job does not write:" + " copy both tables in one job, or drop that key.");
        }
        boolean isUsers = states.of(key.child()).content().origin() != TableState.Origin.CREATED;
        if (isUsers && !canBePointedAt(parent, key)) {
            throw new DroverException(refusal + " points at columns of " + key.parent()
                    + " whose type or index would change: drop that key, or keep the types under \"columns\".");
        }
        if (target.dialect().ddl().alwaysCascades() && key.onDelete() != ForeignKey.Action.NO_ACTION) {
            throw new DroverException(refusal + " would change that table's rows as those of " + key.parent()
                    + " are replaced: copy both tables in one job.");
        }
        long orphans = Orphans.count(target, key, key.child(), futureRowsOf(key.parent()));
        if (orphans > 0 && isUsers) {
            throw new DroverException(refusal + " needs rows of " + key.parent() + " that the new ones lack (for "
                    + orphans + " rows): remove those rows, or copy both tables in one job.");
        }
        report(parent, key, orphans);
    }

    /** Where DDL commits, a key that cannot be made anew would be found out only after the old one is gone. */
    private boolean canBePointedAt(TableLoad parent, ForeignKey key) throws SQLException {
        if (!parent.plan().strategy().renames() || target.dialect().ddl().swap() == Ddl.Swap.IN_TRANSACTION) {
            return true;
        }
        TableName staging = parent.claim().staging();
        Table before = Objects.requireNonNull(parent.table().existing());
        Table after = Objects.requireNonNull(target.describe(List.of(staging)).get(staging));
        List<String> columns = key.parentColumns();
        return columns.stream().allMatch(name -> areAlike(before.column(name), after.column(name)))
                && after.indexes().stream()
                        .anyMatch(index -> Collections.indexOfSubList(index.columns(), columns) == 0);
    }

    /** A key may join texts of different lengths. */
    private static boolean areAlike(Column one, Column other) {
        return (one.kind() == Kind.TEXT && other.kind() == Kind.TEXT)
                ? one.collation().equals(other.collation())
                : one.declaration().equals(other.declaration());
    }

    private void report(TableLoad load, ForeignKey key, long orphans) {
        if (orphans > 0) {
            broken.add(key);
        }
        // The parents that a live source has gained meanwhile follow as changes, and a cut-over checks the keys.
        if (orphans > 0 && !load.table().spec().isLive()) {
            load.report()
                    .problem(orphans + (orphans == 1 ? " row of " : " rows of ")
                            + key.child().name() + " lack"
                            + (orphans == 1 ? "s" : "") + " a parent in "
                            + key.parent().name() + ", so foreign key " + key.name()
                            + " holds only for later writes. A parent was rejected or filtered out, matches only if case"
                            + " is ignored, or the source was written during a copy without a snapshot (use cdc).");
        }
    }

    private boolean willHaveColumns(ForeignKey key) {
        TableLoad parent = loaded.get(key.parent());
        return parent == null
                || key.parentColumns().stream()
                        .allMatch(name -> parent.staging().findColumn(name).isPresent());
    }

    /** The tables that hold, now, the rows which a table will have once the group is published. */
    private List<TableName> futureRowsOf(TableName table) {
        TableLoad load = loaded.get(table);
        if (load == null) {
            return List.of(table);
        }
        TableName staging = load.claim().staging();
        return load.plan().strategy() == Strategy.APPEND ? List.of(table, staging) : List.of(staging);
    }
}
