package io.drover.cdc;

import io.drover.cdc.TopicMismatches.Mismatch;
import io.drover.dialect.Database;
import io.drover.kafka.EnvelopeReader;
import io.drover.kafka.Retention;
import io.drover.kafka.Topic;
import io.drover.kafka.TopicScan;
import io.drover.model.DroverException;
import io.drover.model.Lists;
import io.drover.plan.Share;
import io.drover.state.TableStates;
import io.drover.sync.DeleteGuard;
import io.drover.sync.Identity;
import io.drover.sync.Spill;
import io.drover.table.BatchReader;
import io.drover.table.RowCount;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One comparison of a table with the last records of its topic's keys, up to the offsets that were applied when it
 * began. A {@link TopicRepair} writes what differs: first the deletes, which may free unique values.
 */
final class TopicComparison {
    private static final int KEYS_PER_REPAIR = 5_000;

    private final TopicTable table;
    private final TopicKeys keys;
    private final TopicRecords records;
    private final TopicBuckets buckets;
    private final TopicRepair repair;
    private final Spill spill;
    private final Runnable checkpoint;

    /** The keys whose rows are to be deleted, to be added, and to be written again. */
    private final TopicBuckets extra;

    private final TopicBuckets missing;
    private final TopicBuckets changed;
    private long deletes;

    /** Rows that should have a record and have none. They stay: they may be another's, or older than the topic. */
    private long unexplained;

    private TopicComparison(
            TopicTable table,
            TopicKeys keys,
            TopicRecords records,
            TopicBuckets buckets,
            TopicRepair repair,
            Spill spill,
            Runnable checkpoint) {
        this.table = table;
        this.keys = keys;
        this.records = records;
        this.buckets = buckets;
        this.repair = repair;
        this.spill = spill;
        this.checkpoint = checkpoint;
        this.extra = new TopicBuckets(spill, 1);
        this.missing = new TopicBuckets(spill, buckets.lists.size());
        this.changed = new TopicBuckets(spill, buckets.lists.size());
    }

    /**
     * Compares and repairs, and adds the escaped changes to the table's report.
     *
     * @param notes told what was left out
     * @param checkpoint may throw to end the work
     * @return why an extra row could not be deleted; empty if there is no such row
     */
    static String run(TopicTable shared, Consumer<String> notes, Runnable checkpoint) throws SQLException {
        TopicTable table = new TopicTable(shared);
        TableStates states = TableStates.read(table.setting.job().target());
        Map<Integer, Long> applied = table.offsets.stored(states);
        try (Spill spill = new Spill()) {
            TopicRecords records = new TopicRecords(table, spill);
            long beganNanos = System.nanoTime();
            TopicScan.Span span = TopicScan.read(table.setting.options(), table.topic, Map.of(), applied, letter -> {
                checkpoint.run();
                records.add(letter);
            });
            Duration scanTime = Duration.ofNanos(System.nanoTime() - beganNanos);
            expectSameTopic(table, applied, span);
            EnvelopeReader layout = records.newestLayout().orElse(null);
            boolean hasStart = span.starts().values().stream().allMatch(start -> start == 0);
            if (layout == null) {
                expectNoRows(table, applied, hasStart, notes);
                return "";
            }
            table.rereadUpTo(layout);
            TopicKeys keys = new TopicKeys(table, layout);
            long targetRows = keys.pairing.target().table().size().rows();
            TopicBuckets buckets = records.newBuckets(Math.max(0, targetRows));
            records.distribute(keys, buckets, checkpoint);
            boolean hasAllKeys = hasStart && !keys.hasMetOtherKey();
            boolean hasHoles = records.count()
                    < applied.values().stream().mapToLong(Long::longValue).sum();
            if (keys.repeats() && (!hasAllKeys || hasHoles || table.spec.keepsExtraRows())) {
                notes.accept("It is not reconciled, since its rows can share a key, and the topic does not tell how"
                        + " many each key should have: check it against the source with \"drover verify\".");
                return "";
            }
            try (TopicRepair repair =
                    new TopicRepair(table, keys, new TopicBuckets(spill, buckets.lists.size()), applied, checkpoint)) {
                repair.leaveOutRejects(states);
                TopicComparison comparison =
                        new TopicComparison(table, keys, records, buckets, repair, spill, checkpoint);
                if (!table.spec.keepsExtraRows()) {
                    long lost = span.starts().values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
                    comparison.findExtraRows(hasAllKeys, layout.isDrovers(), lost, notes);
                }
                comparison.findDifferingRows();
                Retention retention = shared.retention;
                if (records.hasSplitKey()) {
                    comparison.expectNoDifference("one key has records in several partitions");
                } else if (records.hasKeylessRecord()) {
                    comparison.expectNoDifference("the topic has a record without a key, such as a truncation");
                } else if (hasHoles && retention.compacts() && scanTime.compareTo(retention.tombstones()) >= 0) {
                    // A delete may have expired after the row before it was read.
                    comparison.expectNoDifference("reading the topic took longer than its delete.retention.ms");
                } else if (hasStart) {
                    comparison.repairAll();
                } else {
                    comparison.addMissingRows();
                }
                return repair.obstacle();
            }
        }
    }

    private static void expectSameTopic(TopicTable table, Map<Integer, Long> applied, TopicScan.Span span) {
        if (applied.entrySet().stream().anyMatch(it -> span.ends().getOrDefault(it.getKey(), 0L) < it.getValue())
                || !Topic.all(table.setting.options()).contains(table.topic)) {
            throw new DroverException(table.topic.name() + " was deleted, or has lost its latest records");
        }
    }

    /** Only a record tells the key and the mapping, so without one the rows can only be counted. */
    private static void expectNoRows(
            TopicTable table, Map<Integer, Long> applied, boolean hasStart, Consumer<String> notes)
            throws SQLException {
        Database target = table.setting.job().target();
        if (table.spec.keepsExtraRows() || !target.tables(table.name.schema()).contains(table.name)) {
            return;
        }
        long rows = RowCount.of(target, " FROM " + target.syntax().from(table.name));
        TableStates states = TableStates.read(target);
        if (rows == 0 || !table.offsets.stored(states).equals(applied)) {
            return;
        }
        if (hasStart
                && !Planned.keepsOldRows(table.spec)
                && Share.of(table.spec).isWholeTable()
                && TopicSource.otherWriters(table, states).findAny().isEmpty()) {
            expectNone(rows, "the topic has no records");
        }
        notes.accept(noteOfRowsWithoutRecord(rows));
    }

    private static String noteOfRowsWithoutRecord(long rows) {
        return rows + " of its rows have no record in the topic. They were left as they are, since they"
                + " may be older than its records or from another source: check them with \"drover verify\".";
    }

    private void repairAll() throws SQLException {
        DeleteGuard.objection("A reconciliation", deletes, keys.pairing).ifPresent(cause -> {
            throw new DroverException(cause);
        });
        delete(extra.lists.get(0));
        rewrite(changed);
        rewrite(missing);
        expectNone(unexplained, "they have no record and may be older than the topic");
    }

    /** All that a topic which has lost records may do: it removes and reverts nothing. */
    private void addMissingRows() throws SQLException {
        rewrite(missing);
        expectNone(extra.count() + changed.count() + unexplained, "the topic has lost records to its retention");
    }

    private void expectNoDifference(String doubt) {
        expectNone(extra.count() + changed.count() + missing.count() + unexplained, doubt);
    }

    private static void expectNone(long differing, String doubt) {
        if (differing > 0) {
            throw new DroverException(
                    differing + " of its keys differ from the topic, and are left as they are because " + doubt
                            + "; \"drover sync\" from the source repairs them");
        }
    }

    /** A row whose key has no record is extra only if the topic is known to have all keys. */
    private void findExtraRows(boolean hasAllKeys, boolean beginsWithAllRows, long lostRecords, Consumer<String> notes)
            throws SQLException {
        TableStates before = TableStates.read(table.setting.job().target());
        TopicBuckets stored = new TopicBuckets(spill, buckets.lists.size());
        try (BatchReader reader = keys.pairing.target().keysOnly().openAll()) {
            reader.forEach(key -> {
                checkpoint.run();
                stored.add(keys, keys.ofTarget(key));
            });
        }
        repair.catchUp();
        TableStates states = TableStates.read(table.setting.job().target());
        TopicCoverage coverage = table.offsets.coverage;
        boolean isShared = TopicSource.otherWriters(table, states).findAny().isPresent();
        boolean mayCover = hasAllKeys && !isShared;
        boolean covers = mayCover && coverage.holds(states);
        long unknown = 0;
        for (int i = 0; i < buckets.lists.size(); i++) {
            checkpoint.run();
            Map<Identity, TopicRecords.Outcome> outcomes = records.collapse(keys, buckets.lists.get(i));
            Map<Identity, List<TopicKeys.Key>> rows = new HashMap<>();
            for (ByteBuffer record : stored.lists.get(i)) {
                TopicKeys.Key key = keys.restore(record);
                TopicRecords.Outcome outcome = outcomes.get(key.identity);
                if (outcome == null || outcome.rows.isEmpty()) {
                    rows.computeIfAbsent(key.identity, identity -> new ArrayList<>(1))
                            .add(key);
                }
            }
            repair.removeChanged(rows, copies -> copies.get(0));
            for (List<TopicKeys.Key> copies : rows.values()) {
                if (covers || outcomes.containsKey(copies.get(0).identity)) {
                    extra.add(keys, copies.get(0));
                    deletes += copies.size();
                } else {
                    unknown += copies.size();
                }
            }
        }
        if (unknown > 0 && mayCover && beginsWithAllRows) {
            unexplained = unknown;
        } else if (unknown == 0 && mayCover) {
            if (!covers) {
                coverage.record(before);
            }
        } else if (!isShared || !Share.of(table.spec).isWholeTable()) {
            unexplained = coverage.growth(before, unknown, lostRecords);
        }
        if (unknown > unexplained) {
            notes.accept(noteOfRowsWithoutRecord(unknown));
        }
    }

    private void delete(Spill.Records list) throws SQLException {
        Map<Identity, TopicKeys.Key> some = new HashMap<>();
        for (var stored = list.iterator(); stored.hasNext(); ) {
            TopicKeys.Key key = keys.restore(stored.next());
            some.put(key.identity, key);
            if (some.size() == KEYS_PER_REPAIR || !stored.hasNext()) {
                repair.delete(some);
                some.clear();
            }
        }
    }

    private void findDifferingRows() throws SQLException {
        for (Spill.Records bucket : buckets.lists) {
            checkpoint.run();
            Map<Identity, TopicRecords.Outcome> outcomes = records.collapse(keys, bucket);
            outcomes.values().removeIf(outcome -> outcome.rows.isEmpty());
            Map<Identity, Mismatch> found = new TopicMismatches(table, keys).find(outcomes);
            if (!found.isEmpty()) {
                // Most keys of a busy topic differ only by a newer record, which is no reason to hold its partitions.
                repair.catchUp();
                repair.removeChanged(found, Mismatch::key);
            }
            for (Mismatch mismatch : found.values()) {
                (mismatch.isMissing() ? missing : changed).add(keys, mismatch.key());
                deletes += mismatch.deletes();
            }
        }
    }

    private void rewrite(TopicBuckets chosen) throws SQLException {
        for (int i = 0; i < buckets.lists.size(); i++) {
            Set<Identity> identities = new HashSet<>();
            chosen.lists.get(i).forEach(key -> identities.add(keys.restore(key).identity));
            if (identities.isEmpty()) {
                continue;
            }
            Map<Identity, TopicRecords.Outcome> outcomes = records.collapse(keys, buckets.lists.get(i));
            outcomes.keySet().retainAll(identities);
            for (var part : Lists.inParts(List.copyOf(outcomes.values()), KEYS_PER_REPAIR)) {
                Map<Identity, TopicRecords.Outcome> some = new HashMap<>();
                part.forEach(outcome -> some.put(outcome.key.identity, outcome));
                repair.rewrite(some);
            }
        }
    }
}
