package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.copy.Sequences;
import io.drover.dialect.Catalog.SequenceUse;
import io.drover.dialect.Database;
import io.drover.job.TablePattern;
import io.drover.model.Names;
import io.drover.model.Sequence;
import io.drover.model.TableName;
import io.drover.plan.Plan;
import io.drover.plan.TablePlan;
import io.drover.transform.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Advances the target's sequences for a cut-over, and reports those of the source that the application would miss
 * there. It looks at the schemas of the job's tables, also if the job takes only some of their tables.
 */
final class CutoverSequences {
    /** A column of the target that takes the values of a source column with a sequence in its default. */
    private record Heir(TablePlan table, String column) {
        boolean hasCounter() {
            return table.target().column(column).identity() != null;
        }
    }

    private final JobRun job;
    private final Database source;
    private final Database target;
    private final Plan plan;
    private final Map<TableName, List<SequenceUse>> uses;
    private final Map<TableName, Sequence> sequences = new LinkedHashMap<>();
    private final List<Sequence> toAdvance;
    private final Map<TableName, TableName> sources;
    private final Map<String, List<Sequence>> atTarget = new HashMap<>();

    /** The plan is of all the job's tables. This writes nothing. */
    CutoverSequences(JobRun job, Plan plan) throws SQLException {
        this.job = job;
        this.source = job.source();
        this.target = job.target();
        this.plan = plan;
        this.toAdvance = new ArrayList<>(plan.sequences());
        this.sources = new HashMap<>(plan.sequenceSources());
        Set<String> schemas = plan.tables().stream()
                .map(table -> table.source().name().schema())
                .collect(Collectors.toCollection(TreeSet::new));
        List<TableName> neighbours = new ArrayList<>();
        for (String schema : schemas) {
            neighbours.addAll(source.tables(schema));
        }
        this.uses = usesIn(source, neighbours).stream()
                .filter(use -> !use.sequence().isDrovers())
                .collect(Collectors.groupingBy(SequenceUse::sequence, LinkedHashMap::new, Collectors.toList()));
        Set<String> searched = new TreeSet<>(schemas);
        uses.keySet().forEach(name -> searched.add(name.schema()));
        for (String schema : searched) {
            for (Sequence sequence : source.dialect().catalog().sequences(source::query, schema)) {
                TableName name = sequence.name();
                if (uses.containsKey(name) ? !heirsOf(name).isEmpty() : schemas.contains(schema)) {
                    sequences.put(name, sequence);
                    adoptCounterpart(sequence);
                }
            }
        }
    }

    /** The sequences' names at the source, by those at the target. */
    Map<TableName, TableName> sources() {
        return sources;
    }

    /** Each that a column needs and lacks, or that is no longer shared, is a problem in the report. */
    void advanceAndCheck() throws SQLException {
        var steps = Sequences.steps(target, toAdvance);
        target.get(connection -> steps.run(target, connection, false)).forEach(job.report()::problem);
        for (Sequence sequence : sequences.values()) {
            if (!isExcluded(sequence.name()) && !sources.containsValue(sequence.name())) {
                reportMissing(sequence);
            }
        }
        for (var entry : uses.entrySet()) {
            TableName name = entry.getKey();
            List<Heir> heirs = heirsOf(name);
            if (heirs.size() > 1 && !isExcluded(name) && !drawOnOneSequence(heirs)) {
                job.report()
                        .problem("The sequence " + source.display(name) + " is shared by "
                                + entry.getValue().stream()
                                        .map(use -> source.display(use.table()) + "." + use.column())
                                        .collect(Collectors.joining(", "))
                                + ". The target's columns do not share one, so their ids can collide: give them one"
                                + " sequence as their default, or accept that with " + exclusion(name) + ".");
            }
        }
    }

    /** A job that takes only some tables creates no sequence, so the user may have. */
    private void adoptCounterpart(Sequence sequence) throws SQLException {
        if (!target.dialect().ddl().hasSequences()
                || isExcluded(sequence.name())
                || sources.containsValue(sequence.name())) {
            return;
        }
        TableName wanted = counterpartOf(sequence.name());
        if (!atTarget.containsKey(wanted.schema())) {
            atTarget.put(wanted.schema(), target.dialect().catalog().sequences(target::query, wanted.schema()));
        }
        Names.find(
                        atTarget.getOrDefault(wanted.schema(), List.of()),
                        it -> it.name().name(),
                        wanted.name())
                .filter(it -> !sources.containsKey(it.name()))
                .ifPresent(it -> {
                    toAdvance.add(new Sequence(it.name(), sequence.counter(), sequence.bounds()));
                    sources.put(it.name(), sequence.name());
                });
    }

    /** It stands beside the copies of its schema's tables. */
    private TableName counterpartOf(TableName sequence) {
        Optional<TablePlan> neighbour = plan.tables().stream()
                .filter(table -> table.source().name().schema().equals(sequence.schema()))
                .findFirst();
        String name = job.job().tables().get(0).mapping().names().apply(sequence.name());
        return new TableName(
                neighbour.map(it -> it.name().schema()).orElse(target.facts().schema()),
                target.syntax().legalName(name));
    }

    private void reportMissing(Sequence sequence) {
        TableName name = sequence.name();
        String what = "The target lacks the sequence " + source.display(name) + " ("
                + (sequence.isUsedUp()
                        ? "used up"
                        : "next value " + sequence.withinBounds().counter().next())
                + ")";
        List<Heir> heirs = heirsOf(name);
        if (heirs.stream().allMatch(Heir::hasCounter)) {
            job.report().note(what + ". No column needs it there, but a call by its name will fail.");
        } else if (target.dialect().ddl().hasSequences()) {
            job.report()
                    .problem(what + ": create it there as " + target.display(counterpartOf(name))
                            + ", or leave it out with " + exclusion(name) + ".");
        } else {
            job.report()
                    .problem(what + ", and its engine has none: replace it in the application, and leave it out with "
                            + exclusion(name) + ".");
        }
    }

    private List<Heir> heirsOf(TableName sequence) {
        List<Heir> heirs = new ArrayList<>();
        for (SequenceUse use : uses.getOrDefault(sequence, List.of())) {
            for (TablePlan table : plan.tables()) {
                if (table.source().name().equals(use.table())) {
                    table.fields().stream()
                            .filter(field -> field.role() == Field.Role.COLUMN
                                    && field.sourceColumn().name().equals(use.column()))
                            .limit(1)
                            .forEach(field -> heirs.add(new Heir(table, field.name())));
                }
            }
        }
        return heirs;
    }

    private boolean drawOnOneSequence(List<Heir> heirs) throws SQLException {
        Set<List<Object>> columns = heirs.stream()
                .map(heir -> List.<Object>of(heir.table().name(), heir.column()))
                .collect(Collectors.toSet());
        return usesIn(target, heirs.stream().map(heir -> heir.table().name()).collect(Collectors.toSet())).stream()
                .collect(Collectors.groupingBy(
                        SequenceUse::sequence,
                        Collectors.mapping(use -> List.<Object>of(use.table(), use.column()), Collectors.toSet())))
                .values()
                .stream()
                .anyMatch(drawing -> drawing.containsAll(columns));
    }

    private static List<SequenceUse> usesIn(Database database, Collection<TableName> tables) throws SQLException {
        return database.dialect()
                .catalog()
                .sequenceUses(database::query, tables, database.facts().schema());
    }

    private boolean isExcluded(TableName sequence) {
        return job.job().exclude().stream().map(TablePattern::parse).anyMatch(pattern -> pattern.matches(sequence));
    }

    private String exclusion(TableName sequence) {
        return "--exclude " + source.display(sequence) + " or the job's \"exclude\"";
    }
}
