package io.drover.cdc;

import io.drover.model.Change;
import io.drover.sync.Difference;
import io.drover.table.Keying;
import io.drover.table.Knot;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Hands the changes that a round could not write to a {@link Knot}. */
final class Untying {
    private final Map<TargetTable, List<Difference>> refused = new LinkedHashMap<>();

    /** The tables come parents first. */
    Untying(List<TargetTable> tables) {
        for (TargetTable table : tables) {
            Keying keying = table.destination().keying();
            if (table.waitingCount() > 0 && !keying.repeats() && keying.live().isEmpty()) {
                refused.put(
                        table,
                        table.refusals().stream()
                                .map(TargetTable.Refusal::difference)
                                .toList());
            }
        }
    }

    /** Whether any was written. Their keys go on waiting, and the next round finds them in step. */
    boolean untie() {
        if (refused.values().stream().mapToInt(List::size).sum() < 2) {
            return false;
        }
        TargetTable first = refused.keySet().iterator().next();
        List<Knot.Strand> strands = refused.entrySet().stream()
                .map(it -> new Knot.Strand(
                        it.getKey().referrers,
                        it.getValue().stream().map(Difference::change).toList()))
                .toList();
        Set<Change> written = new HashSet<>();
        first.feed.breaker.attempt(() ->
                written.addAll(Knot.untie(first.destination().database(), strands, (connection, changes) -> {
                    for (TargetTable table : refused.keySet()) {
                        table.record(connection, among(table, changes));
                    }
                })));
        refused.keySet().forEach(table -> table.count(among(table, written), 0));
        return !written.isEmpty();
    }

    private List<Difference> among(TargetTable table, Set<Change> changes) {
        return Objects.requireNonNull(refused.get(table)).stream()
                .filter(difference -> changes.contains(difference.change()))
                .toList();
    }
}
