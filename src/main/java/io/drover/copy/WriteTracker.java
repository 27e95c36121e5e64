package io.drover.copy;

import io.drover.dialect.Clause;
import io.drover.dialect.Database;
import io.drover.dialect.KeyConditions;
import io.drover.dialect.Sql;
import io.drover.job.ColumnRule;
import io.drover.model.Change;
import io.drover.model.Column;
import io.drover.model.Lists;
import io.drover.model.Op;
import io.drover.model.RowDigest;
import io.drover.model.Table;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import io.drover.state.RowDigests;
import io.drover.state.TableState;
import io.drover.table.Destination;
import io.drover.table.Keying;
import io.drover.table.Sink;
import io.drover.table.WriteListener;
import io.drover.transform.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the digest of a table that a copy has filled up to date with what Drover writes to it in place, so that the next
 * copy does not take those writes for edits. A write that is not tracked can only cause a refusal, never a loss.
 */
public final class WriteTracker {
    private static final int MAX_MEMOS = 32;
    private static final int MAX_VALUES_PER_QUERY = 4_000;

    /** The load that the table's digest belongs to, and what it was hashed by. */
    private record Tracked(long load, DigestColumns columns) {}

    private final TablePlan plan;
    private final Database source;
    private final Claim claim;
    private final AtomicInteger memos = new AtomicInteger();
    private boolean isRead;
    private @Nullable Tracked tracked;

    public WriteTracker(TablePlan plan, Database source, Claim claim) {
        this.plan = plan;
        this.source = source;
        this.claim = claim;
    }

    /** Whether the server may store a value of the plan in another spelling than it is given. */
    static boolean respells(TablePlan plan, Database source, Database target) {
        boolean sameEngine = source.dialect().isSameEngine(target.dialect());
        return plan.fields().stream().anyMatch(field -> {
            Column column = plan.target().column(field.name());
            return target.dialect().types().respells(column) && !(sameEngine && hasSameType(field, column));
        });
    }

    private static boolean hasSameType(Field field, Column column) {
        Column from = field.source();
        return from != null && field.passes(from.name()) && from.declaration().equals(column.declaration());
    }

    /** A sink whose writes are tracked. Its checkpoints must confirm the claim. */
    public Sink sink(Destination destination) throws SQLException {
        Tracked digest = tracked(destination.database());
        return new Sink(destination, digest == null ? WriteListener.NONE : new Listener(destination, digest));
    }

    /**
     * Tracks changes that are written without a sink. Call it in their transaction, before the first write.
     *
     * @return what to do just before the commit, once the claim is confirmed
     */
    public Sql.Action track(Connection connection, Destination destination, List<Change> changes) throws SQLException {
        Tracked digest = tracked(destination.database());
        return digest == null ? it -> {} : new Listener(destination, digest).around(connection, changes);
    }

    private synchronized @Nullable Tracked tracked(Database target) throws SQLException {
        if (!isRead
                && plan.spec().sync().history() == null
                && claim.before().content().origin() != TableState.Origin.USER) {
            Optional<RowDigests.Stored> stored = target.get(it -> RowDigests.ofContent(it, claim.before()));
            stored.ifPresent(it -> {
                tracked = new Tracked(it.load(), DigestColumns.parse(it.columns()));
                memos.set(it.memos());
            });
            isRead = true;
        }
        return tracked;
    }

    /** Takes the rows that a write finds out of the digest, and adds those that it leaves. */
    private final class Listener implements WriteListener {
        private final Destination destination;
        private final long load;
        private final RowHasher ofChanges;
        private final RowHasher ofStored;
        private final List<Column> key;

        /** Whether a change leaves exactly its own values, in the one row that has its key. */
        private final boolean isPredictable;

        /** Whether an update leaves copied values as they are. Tracking it would make an edit of those Drover's own. */
        private final boolean keepsValues;

        private RowDigest change = new RowDigest();
        private List<Change> given = List.of();

        Listener(Destination destination, Tracked digest) {
            this.destination = destination;
            this.load = digest.load();
            Database target = destination.database();
            Table table = plan.target();
            Table written = destination.table();
            DigestColumns columns = digest.columns();
            // Other columns keep what a user has put there, which must stay an edit.
            List<Column> stored = columns.toRead(table, target.dialect().types()).stream()
                    .filter(column -> columns.find(column.name()).isPresent()
                            || written.findColumn(column.name()).isPresent())
                    .toList();
            this.ofChanges = new RowHasher(columns, table, written.columns());
            this.ofStored = new RowHasher(columns, table, stored);
            Keying keying = destination.keying();
            this.key = keying.key().isEmpty()
                    ? DigestColumns.of(table, written.columns()).key().stream()
                            .map(written::column)
                            .toList()
                    : keying.key();
            List<String> names = key.stream().map(Column::name).toList();
            List<String> left = columns.missingFrom(written);
            this.keepsValues = !columns.unwritten().containsAll(left)
                    || plan.spec().mapping().columns().stream()
                            .anyMatch(rule -> rule.update() != ColumnRule.Update.ALWAYS);
            this.isPredictable = !table.hasTriggers()
                    && !respells(plan, source, target)
                    && left.isEmpty()
                    && keying.softDelete().isEmpty()
                    && !keying.repeats()
                    && table.indexes().stream()
                            .anyMatch(index -> index.isUnique() && names.containsAll(index.columns()));
        }

        private boolean onlyAdds(Op op) {
            return op == Op.INSERT
                    && destination.keying().trust() != Keying.Trust.KEY
                    && (isPredictable || key.isEmpty());
        }

        @Override
        public void beforeWrite(Connection connection, Op op, List<Change> changes) throws SQLException {
            boolean mayUpdate =
                    op == Op.UPDATE || (op == Op.INSERT && destination.keying().trust() == Keying.Trust.KEY);
            given = keepsValues && mayUpdate ? List.of() : changes;
            if (!onlyAdds(op)) {
                addStored(connection, -1);
            }
        }

        @Override
        public void afterWrite(Connection connection, Op op, List<Change> accepted) throws SQLException {
            if (!given.isEmpty()) {
                if (onlyAdds(op) || (isPredictable && accepted.size() == given.size())) {
                    ofChanges.add(op == Op.DELETE ? List.of() : accepted, change);
                } else {
                    addStored(connection, 1);
                }
            }
            given = List.of();
        }

        Sql.Action around(Connection connection, List<Change> changes) throws SQLException {
            given = changes.stream()
                    .filter(it -> !keepsValues || it.op() != Op.UPDATE)
                    .toList();
            addStored(connection, -1);
            return it -> {
                addStored(it, 1);
                beforeCommit(it);
            };
        }

        private void addStored(Connection connection, int copies) throws SQLException {
            int keysPerQuery = Math.min(KeyConditions.MOST_KEYS, MAX_VALUES_PER_QUERY / Math.max(1, key.size()));
            if (given.size() > keysPerQuery && !isKeyIndexed()) {
                scanStored(connection, entry -> change.add(entry, copies));
                return;
            }
            // Unless a key finds just its own row, two queries may find the same rows, which must count once.
            Map<RowDigest.Entry, Integer> found = new HashMap<>();
            for (List<Change> some : Lists.inParts(given, keysPerQuery)) {
                if (isPredictable) {
                    readStored(connection, some, entry -> change.add(entry, copies));
                } else {
                    Map<RowDigest.Entry, Integer> byOneQuery = new HashMap<>();
                    readStored(connection, some, entry -> byOneQuery.merge(entry, 1, Integer::sum));
                    found.putAll(byOneQuery);
                }
            }
            found.forEach((entry, rows) -> change.add(entry, (long) copies * rows));
        }

        private boolean isKeyIndexed() {
            return plan.target().indexes().stream()
                    .flatMap(index -> index.columns().stream().limit(1))
                    .anyMatch(first -> key.stream().map(Column::name).anyMatch(first::equals));
        }

        /** Without an index, each query by keys would scan the table. */
        private void scanStored(Connection connection, Consumer<RowDigest.Entry> each) throws SQLException {
            RowHasher ofGivenKey = ofChanges.narrowedTo(plan.target(), key);
            RowHasher ofStoredKey = ofStored.narrowedTo(plan.target(), key);
            Set<RowDigest.Entry> keys = new HashSet<>();
            given.forEach(it -> keys.add(ofGivenKey.entryOf(it.values())));
            Database target = destination.database();
            Clause from = Clause.of(target.syntax().from(plan.name()));
            ofStored.scan(target, connection, from, row -> keys.contains(ofStoredKey.entryOf(row)), each);
        }

        private void readStored(Connection connection, List<Change> changes, Consumer<RowDigest.Entry> each)
                throws SQLException {
            Database target = destination.database();
            int[] positions = key.stream()
                    .mapToInt(destination.table().columns()::indexOf)
                    .toArray();
            List<List<Object>> keys = new ArrayList<>(changes.size());
            changes.forEach(it -> keys.add(keyOf(it, positions)));
            Clause from = target.syntax()
                    .bind(it -> KeyConditions.anyOf(it, key, keys))
                    .wrap(condition -> target.syntax().from(plan.name()) + " WHERE " + condition);
            ofStored.scan(target, connection, from, each);
        }

        private static List<Object> keyOf(Change change, int[] positions) {
            Object[] values = new Object[positions.length];
            Arrays.setAll(values, i -> change.values()[positions[i]]);
            return Arrays.asList(values);
        }

        @Override
        public void beforeCommit(Connection connection) throws SQLException {
            if (!change.isEmpty()) {
                RowDigests.addChange(connection, claim, load, change);
                change = new RowDigest();
                if (memos.incrementAndGet() > MAX_MEMOS) {
                    memos.set(1);
                    RowDigests.compact(connection, claim, load);
                }
            }
        }
    }
}
