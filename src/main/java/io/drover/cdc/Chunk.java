package io.drover.cdc;

import io.drover.dialect.Database;
import io.drover.model.Change;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.model.ForeignKey;
import io.drover.model.Op;
import io.drover.model.Reject;
import io.drover.sync.Difference;
import io.drover.sync.Flagging;
import io.drover.sync.Identity;
import io.drover.table.Delivery;
import io.drover.table.Destination;
import io.drover.table.Keying;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Brings some keys in step: reads each one's row as it is now, and writes it or deletes it. */
final class Chunk extends TargetWork {
    private final Keying.Trust trust;
    private final List<Key> keys;
    private final CurrentRows rows;
    private final Map<Identity, Key> byIdentity = new HashMap<>();

    /** Keys that repeat, and whose old rows are still there: their new ones would double them. */
    private final Set<Identity> uncleared = new HashSet<>();

    /** A first try may go by the shadow rows' operations, where a wrong one does no harm, and not look at the target. */
    Chunk(TargetTable table, List<Key> keys, boolean isFirstTry) {
        this(table, isFirstTry && table.needsNoLook() ? table.destination().unchecked() : table.destination(), keys);
    }

    private Chunk(TargetTable table, Destination destination, List<Key> keys) {
        super(table, destination);
        this.trust = destination.keying().trust();
        this.keys = keys;
        this.rows = new CurrentRows(table.feed.keys, keys);
        table.feed.rejects.clear(keys);
    }

    @Override
    public boolean hasNext() {
        return rows.hasNext() && feed().breaker.isGoing();
    }

    @Override
    Delivery read() throws SQLException {
        CurrentRows.Page page = rows.next();
        page.twins().forEach(feed().rejects::addTwin);
        Flagging flagging = new Flagging(table.pairing, table.compares(), feed().rejects::add);
        List<Difference> differences = new ArrayList<>();
        switch (trust) {
            case FLAGS -> differences.addAll(flagging.flag(page.rows(), rowsOf(page.gone())));
            case KEY -> {
                flagging.deleteUnseen(rowsOf(page.gone()), differences);
                flagging.writeUnseen(page.rows(), position -> page.keys().get(position).operation == 'I', differences);
            }
            // Rows that share a key cannot be told apart, so all of the target's go, and all of the source's come.
            case NOTHING -> {
                flagging.deleteAll(rowsOf(page.isFirst() ? keys : List.of()), differences);
                flagging.writeUnseen(page.rows(), position -> true, differences);
            }
        }
        return deliver(withoutHeld(differences), this::refused, connection -> {});
    }

    private List<@Nullable Object[]> rowsOf(List<Key> some) {
        return some.stream().<@Nullable Object[]>map(feed().keys::rowOf).toList();
    }

    /** A delete waits while any row refers to its own: a cascade could reach rows that no change would bring back. */
    private List<Difference> withoutHeld(List<Difference> differences) throws SQLException {
        List<Change> deletes = table.referrers.keys().isEmpty()
                ? List.of()
                : differences.stream()
                        .map(Difference::change)
                        .filter(change -> change.op() == Op.DELETE)
                        .toList();
        if (deletes.isEmpty() && uncleared.isEmpty()) {
            return differences;
        }
        Database target = table.destination().database();
        Map<Change, ForeignKey> held = target.get(connection -> table.referrers.holding(connection, deletes));
        List<Difference> free = new ArrayList<>();
        for (Difference difference : differences) {
            ForeignKey key = held.get(difference.change());
            if (key != null) {
                refuse(
                        difference,
                        "",
                        "the source has deleted it, and rows of " + target.display(key.child())
                                + " still refer to it through " + key.name()
                                + ": delete or move those, or if the source has no such key, run this at the target: "
                                + target.dialect().ddl().dropForeignKey(key));
            } else if (uncleared.isEmpty()
                    || !uncleared.contains(
                            feed().keys.identityOfRow(difference.read().row()))) {
                free.add(difference.at(free.size()));
            }
        }
        return free;
    }

    private void refused(Difference difference, Reject reject) {
        if (feed().keys.repeats() && difference.flag() == Flag.DELETED) {
            throw new DroverException("The target refuses to delete the rows with " + reject.key() + " ("
                    + reject.cause() + "), and without a unique key their new ones would double them: mend that.");
        }
        refuse(difference, reject.column(), reject.cause());
    }

    private void refuse(Difference difference, String column, String cause) {
        if (byIdentity.isEmpty()) {
            keys.forEach(key -> byIdentity.put(key.identity, key));
        }
        Key key = Objects.requireNonNull(
                byIdentity.get(feed().keys.identityOfRow(difference.read().row())));
        if (feed().keys.repeats() && difference.flag() == Flag.DELETED) {
            uncleared.add(key.identity);
        }
        table.refuse(new TargetTable.Refusal(key, difference, column, cause));
    }

    @Override
    public void close() {
        rows.close();
        super.close();
    }
}
