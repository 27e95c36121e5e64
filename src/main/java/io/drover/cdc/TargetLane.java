package io.drover.cdc;

import io.drover.model.Lists;
import io.drover.state.ServerClock;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tables of a database that foreign keys link. A pass goes through them in rounds: first the new changes, parents
 * first; then, children first and parents first by turns, the keys that had to wait, for as long as they get fewer.
 */
final class TargetLane implements Lane {
    /** What waits after a round each way mostly needs newer changes, of which each further round lets more pile up. */
    private static final int ROUNDS_BEFORE_CARRYING = 2;

    /** A chain of rows that wait for each other loses a link in each round, and is better untied. */
    private static final int ROUNDS_BEFORE_UNTYING = 6;

    private final List<TargetTable> tables;
    private final ServerClock sourceClock;
    private final Map<TargetTable, ShadowTable.Span> spans = new HashMap<>();
    private final Deque<TargetTable> turns = new ArrayDeque<>();
    private @Nullable Slices slices;
    private @Nullable Set<Feed> expected;
    private List<List<TargetWork>> work = List.of();
    private int round;
    private long waitingBeforeRound;
    private boolean mayUntie;
    private long turnBeganNanos;

    /** The tables come parents first. */
    TargetLane(List<TargetTable> tables, ServerClock sourceClock) {
        this.tables = tables;
        this.sourceClock = sourceClock;
        tables.forEach(table -> table.meet(tables));
    }

    @Override
    public List<Feed> feeds() {
        return tables.stream().map(table -> table.feed).toList();
    }

    @Override
    public boolean isOwedAPass() {
        return waiting() > 0 || tables.stream().anyMatch(table -> table.feed.hasRepairs());
    }

    @Override
    public boolean isOutdated() throws SQLException {
        for (TargetTable table : tables) {
            if (table.mayWaitForDroppedKey()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public List<DriftCheck> checks() {
        List<DriftCheck> checks = new ArrayList<>();
        for (TargetTable table : tables) {
            TargetCheck check = new TargetCheck(table.feed, table.pairing);
            if (check.couldLoseDetail()) {
                table.feed.report.note("It is not reconciled, since its old rows may have values that the source"
                        + " cannot hold: check it with \"drover verify\".");
            } else {
                checks.add(check);
            }
        }
        return checks;
    }

    private long waiting() {
        return tables.stream().mapToLong(TargetTable::waitingCount).sum();
    }

    @Override
    public void expect(Set<Feed> busy) {
        expected = busy;
    }

    private void begin(Set<Feed> busy) {
        expected = null;
        turnBeganNanos = System.nanoTime();
        round = 0;
        mayUntie = true;
        spans.clear();
        // Children first, so that the parent of each row in the pass is in it too.
        for (int i = tables.size() - 1; i >= 0; i--) {
            TargetTable table = tables.get(i);
            table.feed.breaker.attempt(() -> {
                table.feed.rejects.due().forEach(table::postpone);
                if (busy.contains(table.feed)) {
                    spans.put(table, table.advance(tables.size() == 1));
                }
            });
        }
        tables.stream()
                .filter(table -> spans.containsKey(table) || table.feed.hasRepairs())
                .forEach(turns::add);
    }

    /** Goes on with the pass, and tells whether there is more {@link #work}. */
    boolean advance() {
        if (expected != null) {
            begin(expected);
        }
        work = List.of();
        while (work.isEmpty() && (!turns.isEmpty() || beginRound())) {
            TargetTable table = turns.element();
            table.feed.breaker.attempt(() -> work = nextOf(table));
            if (work.isEmpty()) {
                endTurn();
            }
        }
        if (work.isEmpty()) {
            tables.stream().filter(TargetTable::isInPass).forEach(table -> table.feed.breaker.attempt(table::endPass));
        }
        return !work.isEmpty();
    }

    private void endTurn() {
        closeSlices();
        long now = System.nanoTime();
        turns.remove().feed.report.addTime(now - turnBeganNanos);
        turnBeganNanos = now;
    }

    /** Lists that may run side by side, each in its order. */
    List<List<TargetWork>> work() {
        return work;
    }

    private List<List<TargetWork>> nextOf(TargetTable table) throws SQLException {
        Feed feed = table.feed;
        table.joinPass();
        ShadowTable.Span span = round == 0 ? spans.remove(table) : null;
        if (span != null && feed.table().versionsEachStep()) {
            return List.of(List.of(new Replay(table, table.takeProgress(span), sourceClock.now())));
        } else if (span != null) {
            slices = feed.shadow.keys(span, feed.keys, null);
            table.deletes.beginPass(span);
        } else if (round > 0 && slices == null) {
            slices = table.takeWaiting();
        }
        List<Key> keys = slices == null ? List.of() : slices.next();
        if (round == 0) {
            table.deletes.check(keys);
        }
        // Repairs follow the table's changes, so that they too go parents first.
        boolean areRepairs = round == 0 && keys.isEmpty();
        keys = areRepairs ? feed.nextRepairs() : keys;
        feed.countRead(round == 0 ? keys.size() : 0);
        // Rows that swap values must meet in one chunk, and a table without an index is scanned once for each.
        int size = !feed.keys.isIndexed() ? keys.size() : round == 0 ? KEYS_PER_CHUNK : 10 * KEYS_PER_CHUNK;
        List<TargetWork> chunks = new ArrayList<>();
        for (var part : Lists.inParts(keys, size)) {
            chunks.add(new Chunk(table, part, round == 0 && !areRepairs));
        }
        return chunks.isEmpty() || table.hasIndependentRows()
                ? chunks.stream().map(List::of).toList()
                : List.of(chunks);
    }

    private boolean beginRound() {
        long waiting = waiting();
        boolean moves = round == 0 || waiting < waitingBeforeRound;
        boolean isLastChance = tables.stream().anyMatch(TargetTable::hasRetriedInVain);
        if (waiting == 0 || (!isLastChance && round >= ROUNDS_BEFORE_CARRYING)) {
            return false;
        }
        if (mayUntie && isLastChance && (!moves || (round > 0 && round % ROUNDS_BEFORE_UNTYING == 0))) {
            mayUntie = new Untying(tables).untie();
            moves |= mayUntie;
        }
        if (moves) {
            round++;
            waitingBeforeRound = waiting;
            tables.stream()
                    .filter(table -> table.waitingCount() > 0)
                    .forEach(round % 2 == 1 ? turns::addFirst : turns::addLast);
        }
        return !turns.isEmpty();
    }

    private void closeSlices() {
        if (slices != null) {
            slices.close();
            slices = null;
        }
    }

    @Override
    public void close() {
        closeSlices();
        tables.forEach(TargetTable::close);
    }

    @Override
    public String toString() {
        return tables.get(0).feed.toString();
    }
}
