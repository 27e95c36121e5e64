package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.capture.CaptureKey;
import io.drover.capture.Captured;
import io.drover.dialect.Database;
import io.drover.dialect.Types;
import io.drover.job.SyncOptions;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.plan.Share;
import io.drover.plan.TablePlan;
import io.drover.state.TableSources;
import io.drover.state.TableState;
import io.drover.sync.OtherSources;
import io.drover.sync.Pairing;
import io.drover.transform.Field;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A captured table with its plan, and the fields by which its consumer matches rows. Any part of the captured key will
 * do for that, so one that is unique is preferred.
 *
 * @param repeats whether rows may share those fields' values, or have NULL in them
 */
record Planned(Captured table, TablePlan plan, List<Field> key, boolean repeats) {

    static Planned of(Captured table, TablePlan plan) {
        Map<String, Field> bySource = new LinkedHashMap<>();
        for (String name : table.registration().key()) {
            plan.fields().stream()
                    .filter(field -> field.role() == Field.Role.COLUMN
                            && field.sourceColumn().name().equals(name))
                    .min(Comparator.comparing(field -> !field.passes(name)))
                    .ifPresent(field -> bySource.put(name, field));
        }
        Map<String, Field> byTarget =
                bySource.values().stream().collect(Collectors.toMap(Field::name, Function.identity()));
        List<String> atTarget = Stream.concat(
                        byTarget.keySet().stream(), constantsOf(plan).map(Field::name))
                .toList();
        Optional<List<Field>> unique = CaptureKey.uniqueWithin(plan.source(), bySource.keySet())
                .map(names -> names.stream().map(bySource::get).toList())
                .or(() -> CaptureKey.uniqueWithin(plan.target(), atTarget)
                        .map(names -> names.stream()
                                .filter(byTarget::containsKey)
                                .map(byTarget::get)
                                .toList()))
                .or(() -> Optional.of(List.copyOf(bySource.values())).filter(fields -> keepsOldRows(plan.spec())));
        List<Field> key = unique.orElseGet(() -> bySource.values().stream()
                .filter(field -> field.passes(field.sourceColumn().name()))
                .toList());
        if (key.isEmpty()) {
            throw new DroverException("Its changes are recorded by "
                    + String.join(", ", table.registration().key())
                    + ", which the job drops or maps: let these pass as they are.");
        }
        return new Planned(table, plan, key, unique.isEmpty());
    }

    private static Stream<Field> constantsOf(TablePlan plan) {
        return plan.keyFields().stream().filter(field -> field.role() == Field.Role.CONSTANT);
    }

    /** Its key at a database target, where constants tell its rows from those of other jobs. */
    private List<Field> targetKey() {
        List<Field> all = Stream.concat(constantsOf(plan), key.stream()).toList();
        return all.size() > key.size() && Set.copyOf(all).equals(Set.copyOf(plan.keyFields())) ? plan.keyFields() : all;
    }

    /** The name of its row in a database target's {@code drover_table}. Without a key it has to be copied whole. */
    TableName stateName() {
        return repeats ? plan.name() : Share.stateName(plan.spec(), plan.name());
    }

    /** Whether the target keeps rows that the source has not, so that no copy may replace it. */
    static boolean keepsOldRows(TableSpec spec) {
        return spec.sync().history() != null || spec.sync().deletes() != SyncOptions.Deletes.HARD;
    }

    /** The settings by which a table is planned. */
    static TableSpec specOf(Captured table) {
        boolean needsKey = table.table().primaryKey().isEmpty()
                && keepsOldRows(table.chosen().spec());
        return table.spec(needsKey ? table.registration().key() : List.of());
    }

    /** The same for a database, where a key with a constant is the target's key, as in a sync. */
    static TableSpec specForDatabase(Captured table) {
        TableSpec spec = table.chosen().spec();
        return Share.of(spec).constants().isEmpty()
                ? specOf(table)
                : table.spec(spec.sync().key());
    }

    /** Those by which it is compared, which match rows as its changes do. */
    TableSpec specToCompare() {
        return repeats || plan.keyFields().equals(targetKey())
                ? plan.spec()
                : table.spec(targetKey().stream().map(Field::name).toList());
    }

    Pairing pairing(JobRun job, Supplier<OffsetDateTime> clock) {
        Database target = job.target();
        // The job of another part may begin while this one is following.
        OtherSources others = TableState.isPart(stateName())
                ? new OtherSources(job, plan, () -> TableSources.readOne(target, plan.name()))
                : new OtherSources(job, plan);
        return new Pairing(plan, targetKey(), repeats, job, others, clock);
    }

    List<KeyColumn> keyColumns(Types atConsumer) {
        return key.stream()
                .map(field -> new KeyColumn(field, plan.target().column(field.name()), atConsumer, repeats))
                .toList();
    }
}
