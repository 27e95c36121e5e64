package io.drover.cdc;

import io.drover.kafka.Letter;
import io.drover.model.Flag;
import io.drover.sync.Encoder;
import io.drover.sync.Identity;
import io.drover.sync.Lookup;
import io.drover.sync.Pairing;
import io.drover.transform.RowMapper;
import io.drover.transform.ValueFitter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the keys under which a table's rows differ from their last records. */
record TopicMismatches(TopicTable table, TopicKeys keys) {

    /** How the target differs under a key that should have rows, and how many rows the repair would remove. */
    record Mismatch(TopicKeys.Key key, boolean isMissing, long deletes) {}

    Map<Identity, Mismatch> find(Map<Identity, TopicRecords.Outcome> outcomes) throws SQLException {
        return keys.repeats() ? unequalGroups(outcomes) : unequalRows(outcomes.values());
    }

    /** Records in the topic's order, in which those of one layout stand together. */
    private List<TopicBatch> batchesOf(Collection<TopicRecords.Outcome> outcomes) {
        return TopicBatch.of(
                table,
                outcomes.stream()
                        .flatMap(outcome -> outcome.rows.stream())
                        .sorted(Letter.IN_ORDER)
                        .toList());
    }

    /** A record needs a delete if the job's script or route now leaves its row out. */
    private Map<Identity, Mismatch> unequalRows(Collection<TopicRecords.Outcome> outcomes) throws SQLException {
        Map<Identity, Mismatch> unequal = new HashMap<>();
        for (TopicBatch batch : batchesOf(outcomes)) {
            batch.differing()
                    .forEach((letter, flag) -> keys.of(letter)
                            .map(TopicKeys.Keyed::key)
                            .ifPresent(key -> unequal.put(
                                    key.identity, new Mismatch(key, flag == Flag.NEW, flag == Flag.DELETED ? 1 : 0))));
        }
        return unequal;
    }

    /**
     * Where rows can share a key, the sums of their hashes are compared. The rows of a key that were sent in several
     * layouts have no common hash, and are only counted.
     */
    private Map<Identity, Mismatch> unequalGroups(Map<Identity, TopicRecords.Outcome> outcomes) throws SQLException {
        Map<Pairing, List<@Nullable Object[]>> byLayout = new HashMap<>();
        for (TopicBatch batch : batchesOf(outcomes.values())) {
            if (batch.reader() != null) {
                List<@Nullable Object[]> rows = batch.rows();
                byLayout.computeIfAbsent(batch.binding().pairing(), it -> new ArrayList<>())
                        .addAll(rows);
            }
        }
        Map<Identity, Group> groups = new HashMap<>();
        Encoder encoder = new Encoder();
        for (Map.Entry<Pairing, List<@Nullable Object[]>> layout : byLayout.entrySet()) {
            Pairing pairing = layout.getKey();
            Map<Identity, Lookup.Asked> asked = new HashMap<>();
            pairing.mapper().prepare(layout.getValue());
            for (@Nullable Object[] row : layout.getValue()) {
                @Nullable Object[] values = pairing.mapper().template(Flag.NEW);
                RowMapper.Fault fault = pairing.mapper().fill(values, row, ValueFitter.Changes.ofComparison());
                if (fault == null) {
                    Identity identity = pairing.identity(values, encoder);
                    Group group = groups.computeIfAbsent(identity, it -> new Group());
                    if (asked.put(identity, new Lookup.Asked(identity, pairing.spellings(values))) == null) {
                        group.layouts++;
                        group.storedRows = 0;
                    }
                    group.sentRows++;
                    group.hashes += pairing.hashOfContent(values, encoder);
                }
            }
            pairing.target()
                    .lookUp(List.copyOf(asked.values()), row -> pairing.identity(row, encoder), (identity, row) -> {
                        Group group = Objects.requireNonNull(groups.get(identity));
                        group.storedRows++;
                        group.hashes -= pairing.hashOfContent(row, encoder);
                    });
        }
        groups.values().removeIf(it -> it.sentRows == it.storedRows && (it.layouts > 1 || it.hashes == 0));
        Map<Identity, Mismatch> unequal = new HashMap<>();
        groups.forEach((identity, group) -> unequal.put(
                identity,
                new Mismatch(
                        Objects.requireNonNull(outcomes.get(identity)).key,
                        group.storedRows == 0,
                        Math.max(0, group.storedRows - group.sentRows))));
        return unequal;
    }

    /** The rows that share a key. */
    private static final class Group {
        int layouts;
        long sentRows;
        long storedRows;

        /** The topic's less the target's. */
        long hashes;
    }
}
