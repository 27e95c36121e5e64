package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.dialect.Dialect;
import io.drover.dialect.RowSource;
import io.drover.dialect.Syntax;
import io.drover.job.ColumnRule;
import io.drover.job.Conventions;
import io.drover.job.Mapping;
import io.drover.job.SyncOptions;
import io.drover.job.TableSpec;
import io.drover.model.Check;
import io.drover.model.Column;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.model.Reject;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.TableSources;
import io.drover.table.RowShape;
import io.drover.transform.Field;
import io.drover.transform.RowMapper;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one source table becomes one target table.
 *
 * @param target the table as it will be: designed, or as it exists
 * @param existing what stands under the target's name now
 * @param keepsDefinition whether the target is the existing table
 * @param remarks what the planning changed or left out
 * @param knownSources those that the target has recorded for the table; none in the plan of a run that writes nothing
 */
public record TablePlan(
        TableSpec spec,
        Table source,
        List<Field> fields,
        Table target,
        @Nullable Table existing,
        boolean keepsDefinition,
        List<String> remarks,
        List<TableSources.Source> knownSources) {
    private static final Pattern DATE_LITERAL = Pattern.compile("'\\d{4}\\D?\\d");

    public TablePlan {
        fields = List.copyOf(fields);
        remarks = List.copyOf(remarks);
    }

    public TableName name() {
        return target.name();
    }

    /** The same rows, bound for the table that exists. */
    public TablePlan intoExisting(Syntax syntax) {
        if (keepsDefinition) {
            return this;
        }
        Table table = Objects.requireNonNull(existing);
        List<String> notes = new ArrayList<>(remarks);
        List<Field> bound = Binding.bind(fields, table, syntax, notes::add);
        Binding.checkRequiredColumns(bound, table);
        return new TablePlan(spec, source, bound, table, table, true, notes, knownSources);
    }

    public TablePlan withSource(Table value) {
        return new TablePlan(spec, value, fields, target, existing, keepsDefinition, remarks, knownSources);
    }

    /** The source columns that are read: those that the target needs, and the key. */
    public RowShape shape() {
        List<Column> key = sourceKey();
        Set<Column> needed = new HashSet<>(key);
        fields.stream().map(Field::source).filter(Objects::nonNull).forEach(needed::add);
        source.columns().stream().filter(new Edits(spec)::reads).forEach(needed::add);
        return new RowShape(
                source.columns().stream().filter(needed::contains).toList(),
                key,
                key.isEmpty() ? Reject.Form.SOURCE_ROW : Reject.Form.SOURCE_KEY);
    }

    private List<Column> sourceKey() {
        return keyOf(source);
    }

    /** The primary key, else the narrowest unique index without NULLs, else nothing. */
    public static List<Column> keyOf(Table source) {
        return RowSource.keyOf(source);
    }

    /** Of what the job asks for. It is stored, so a setting that is not used must leave it as it was. */
    public String specDigest(Database from) {
        List<@Nullable Object> parts = new ArrayList<>();
        parts.add(Planner.sourceLabel(from, source.name()));
        parts.add(spec.where());
        parts.add(spec.load() == TableSpec.Load.APPEND);
        Mapping mapping = spec.mapping();
        parts.addAll(Arrays.asList(mapping.names().name(), mapping.only(), mapping.drop(), mapping.stamp()));
        for (ColumnRule rule : mapping.columns()) {
            parts.addAll(Arrays.asList(rule.name(), rule.from(), rule.type(), rule.keepUnmapped()));
            Stream.concat(
                            Stream.of(rule.value(), rule.otherwise()),
                            rule.map().stream().flatMap(pair -> Stream.of(pair.from(), pair.to())))
                    .forEach(scalar -> parts.add(scalar == null ? false : scalar.text()));
        }
        Stream.ofNullable(spec.query()).forEach(parts::add);
        Stream.ofNullable(mapping.script()).forEach(script -> parts.add(List.of("script", script)));
        if (!mapping.conventions().equals(Conventions.EXACT)) {
            parts.add(List.of(
                    mapping.conventions().emptyAsNull(),
                    mapping.conventions().localTimes(),
                    mapping.conventions().zeroDateAsNull(),
                    mapping.conventions().roundToFit()));
        }
        mapping.columns().stream()
                .filter(rule -> rule.update() != ColumnRule.Update.ALWAYS)
                .forEach(rule -> parts.add(rule.name() + rule.update()));
        Stream.ofNullable(mapping.via()).forEach(via -> parts.add(List.of("via", via.uri())));
        if (!spec.sync().allowing(false, false).equals(SyncOptions.NONE) || spec.load() == TableSpec.Load.UPSERT) {
            parts.addAll(Arrays.asList(
                    spec.sync().key(),
                    spec.sync().targetWhere(),
                    spec.sync().deletes().name(),
                    spec.keepsExtraRows()));
            fields.stream()
                    .filter(field -> field.role().isBookkeeping())
                    .forEach(field -> parts.add(field.role() + field.name()));
            Stream.ofNullable(spec.sync().watermark()).forEach(watermark -> parts.add(watermark.column()));
        }
        return Names.digest(Json.write(parts), 32);
    }

    /** The fields by which a sync matches rows: those that the job names, the source's key, the target's, or none. */
    public List<Field> keyFields() {
        if (!spec.sync().key().isEmpty()) {
            return Fields.named(fields, spec.sync().key());
        }
        List<Field> ofSource = sourceKey().stream()
                .flatMap(column -> fields.stream()
                        .filter(field -> field.role() == Field.Role.COLUMN && column.equals(field.source()))
                        .limit(1))
                .toList();
        if (!ofSource.isEmpty() && ofSource.size() == sourceKey().size()) {
            return ofSource;
        }
        Map<String, Field> byName = fields.stream().collect(Collectors.toMap(Field::name, Function.identity()));
        return target.indexes().stream()
                .filter(index -> index.isUnique() && byName.keySet().containsAll(index.columns()))
                .sorted(Comparator.comparing(index -> !index.isPrimary()))
                .map(index -> index.columns().stream()
                        .map(name -> Objects.requireNonNull(byName.get(name)))
                        .filter(field -> !field.role().isBookkeeping())
                        .toList())
                .filter(key -> key.stream().anyMatch(field -> field.source() != null)
                        && key.stream().noneMatch(field -> field.role() == Field.Role.MADE)
                        && key.stream()
                                .noneMatch(field -> target.column(field.name()).nullable()))
                .findFirst()
                .orElse(List.of());
    }

    /** The job's {@code where} in the target's names and SQL, if it can be put so. */
    public Optional<String> whereAtTarget(Dialect from, Dialect to) {
        Function<String, Optional<String>> targetName = column -> fields.stream()
                .filter(field -> field.passes(column))
                .map(Field::name)
                .findFirst();
        return Optional.ofNullable(spec.where())
                .flatMap(new CheckTranslator(source, targetName, to.syntax(), from.isSameEngine(to))::translate);
    }

    /** The target's columns for the source's instants, of those that the job's {@code where} may compare with a date. */
    public List<Column> instantsThatWhereDates() {
        String where = spec.where();
        if (where == null || !DATE_LITERAL.matcher(where).find()) {
            return List.of();
        }
        return CheckTranslator.columnsIn(source, where).stream()
                .filter(column -> column.kind().isMoment())
                .flatMap(column -> fields.stream().filter(field -> field.passes(column.name())))
                .map(field -> target.column(field.name()))
                .toList();
    }

    public RowMapper mapper(Dialect from, Dialect to, Supplier<OffsetDateTime> clock) {
        return new RowMapper(shape(), fields, target, spec.mapping(), spec.sync(), from, to, clock);
    }

    /** The target columns that are written, in the order of a row's values. */
    public List<Column> writtenColumns(Dialect to) {
        return RowMapper.writtenColumns(
                fields, target, to.types(), spec.mapping().conventions());
    }

    /** The target's checks that name no column beyond those that are written. */
    public List<Check> checksOnWrittenColumns() {
        Set<String> written = fields.stream().map(Field::name).collect(Collectors.toSet());
        return target.checks().stream()
                .filter(check -> CheckTranslator.columnsIn(target, check.condition()).stream()
                        .allMatch(column -> written.contains(column.name())))
                .toList();
    }

    /** The remarks, and each fixed rule that will touch this table's names or values. */
    public List<String> notes(Dialect to) {
        return Stream.concat(remarks.stream(), FixedRules.of(this, to).stream()).toList();
    }
}
