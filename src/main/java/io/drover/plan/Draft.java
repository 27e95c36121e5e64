package io.drover.plan;

import io.drover.dialect.Capture;
import io.drover.dialect.Syntax;
import io.drover.job.Job;
import io.drover.job.TableSpec;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.TableSources;
import io.drover.transform.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One table while it is being planned. */
final class Draft {
    final TableSpec spec;
    final Table source;
    final @Nullable Table existing;
    final List<String> notes = new ArrayList<>();

    List<Field> fields;
    Table target;
    boolean keepsDefinition;
    List<TableSources.Source> knownSources = List.of();

    Draft(TableSpec spec, Table source, TableName name, @Nullable Table existing, Syntax syntax) {
        this.spec = spec;
        this.source = source;
        this.existing = existing;
        this.fields = Fields.of(source, spec, syntax);
        this.target = Table.of(name, List.of(), List.of());
    }

    /** The target column that holds a source column's values, mapped or not. */
    Optional<String> targetOf(String sourceColumn) {
        return unmappedTargetOf(sourceColumn)
                .or(() -> fields.stream()
                        .filter(field -> field.role() == Field.Role.COLUMN
                                && field.sourceColumn().name().equals(sourceColumn))
                        .map(Field::name)
                        .findFirst());
    }

    Optional<String> unmappedTargetOf(String sourceColumn) {
        return fields.stream()
                .filter(field -> field.passes(sourceColumn))
                .map(Field::name)
                .findFirst();
    }

    /** The target columns for all of these, or empty if one is missing. */
    static Optional<List<String>> all(List<String> sourceColumns, Function<String, Optional<String>> targetOf) {
        List<String> names = sourceColumns.stream()
                .flatMap(column -> targetOf.apply(column).stream())
                .toList();
        return names.size() == sourceColumns.size() ? Optional.of(names) : Optional.empty();
    }

    TablePlan plan() {
        return new TablePlan(spec, source, fields, target, existing, keepsDefinition, notes, knownSources);
    }

    /** Whether the job replaces all the rows that the table has. */
    boolean isReplacedBy(Job job) {
        return job.mode() == Job.Mode.COPY
                && (spec.load() == TableSpec.Load.REPLACE || spec.load() == TableSpec.Load.REPLACE_OWN);
    }

    /** Notes a clause, as a sentence. */
    void remark(String clause) {
        notes.add(Character.toUpperCase(clause.charAt(0)) + clause.substring(1) + (clause.endsWith(".") ? "" : "."));
    }

    /** Nobody would miss the triggers that capture the source's changes. */
    void leaveOutExtras() {
        source.extras().stream()
                .filter(extra -> !Capture.isOwn(extra.replaceFirst("^trigger ", "")))
                .forEach(this::leaveOut);
    }

    void leaveOut(String what) {
        notes.add("Not carried over: " + what + ".");
    }
}
