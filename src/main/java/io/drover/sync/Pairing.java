package io.drover.sync;

import io.drover.apply.JobRun;
import io.drover.dialect.Database;
import io.drover.job.SyncOptions;
import io.drover.model.Column;
import io.drover.model.ComparableForm;
import io.drover.model.DroverException;
import io.drover.model.ExpressionIndex;
import io.drover.model.Index;
import io.drover.model.Json;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.Utf8;
import io.drover.model.ValueType;
import io.drover.plan.TablePlan;
import io.drover.table.Destination;
import io.drover.transform.Field;
import io.drover.transform.Misfit;
import io.drover.transform.RowMapper;
import io.drover.transform.ValueFitter;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * A planned table's two sides, and what makes a row of one equal a row of the other. Both are compared in the
 * target's terms: a source row is first mapped as if it were to be written.
 */
public final class Pairing {
    private final TablePlan plan;
    private final RowMapper mapper;
    private final Side source;

    /** Its scope has the {@link #bound} as it was before any value was checked. */
    private final Side target;

    private final @Nullable TargetBound bound;
    private final ForeignRows foreignRows;
    private final Destination destination;
    private final List<String> dead;
    private final @Nullable Marks marks;
    private final boolean deletesAnyLiveRow;
    private final boolean hasOneSpelling;
    private final int[] key;
    private final ComparableForm.Ignoring[] ignoring;

    /** It matches rows by the given fields, in which they may repeat or be NULL if that is said. */
    public Pairing(
            TablePlan plan,
            List<Field> keyFields,
            boolean repeats,
            JobRun job,
            ForeignRows foreignRows,
            Supplier<OffsetDateTime> clock) {
        Database from = job.source();
        Database to = job.target();
        this.plan = plan;
        this.foreignRows = foreignRows;
        List<Column> written = plan.writtenColumns(to.dialect());
        List<Field> compared = plan.fields().stream()
                .filter(field -> !field.role().isBookkeeping())
                .toList();
        this.key = keyFields.stream().mapToInt(compared::indexOf).toArray();
        this.ignoring = IntStream.range(0, compared.size())
                .mapToObj(i -> ignoring(compared.get(i), written.get(i)))
                .toArray(ComparableForm.Ignoring[]::new);
        this.mapper = plan.mapper(from.dialect(), to.dialect(), clock);

        List<Column> sourceKey = keyFields.stream()
                .map(Field::source)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        this.source = Side.sourceOf(plan, from, sourceKey);

        Bookkeeping books = new Bookkeeping(plan, written, mapper, to);
        List<Column> targetKey = IntStream.of(key).mapToObj(written::get).toList();
        this.bound = books.translatedBound(from).orElse(null);
        List<String> scope = Stream.of(
                        Stream.ofNullable(bound).map(TargetBound::sql).toList(), books.givenBounds(), books.live())
                .flatMap(List::stream)
                .toList();
        this.target = new Side(
                to,
                plan.target(),
                to.syntax().from(plan.name()),
                written.subList(0, compared.size()),
                targetKey,
                scope);
        this.destination =
                new Destination(to, plan.name(), plan.target().withColumns(written), books.keying(targetKey, repeats));
        this.dead = books.dead();
        this.deletesAnyLiveRow = scope.equals(books.live()) && !plan.spec().keepsExtraRows();
        this.hasOneSpelling = IntStream.of(key).noneMatch(i -> ignoring[i].padding() || ignoring[i].letterCase());
        Stream.concat(sourceKey.stream(), targetKey.stream()).forEach(this::checkKeyColumn);
        SyncOptions.Watermark watermark = plan.spec().sync().watermark();
        this.marks = watermark == null ? null : new Marks(source, watermark);
    }

    private static ComparableForm.Ignoring ignoring(Field field, Column column) {
        ValueType other =
                field.role() == Field.Role.COLUMN ? field.sourceColumn().type() : column.type();
        return new ComparableForm.Ignoring(
                column.type().fixed() || other.fixed(), column.kind() == Kind.UUID || other.kind() == Kind.UUID);
    }

    private void checkKeyColumn(Column column) {
        if (EnumSet.of(Kind.FLOAT, Kind.DOUBLE, Kind.JSON, Kind.XML).contains(column.kind())) {
            throw new DroverException("The key column " + column.name() + " is " + column.declaration()
                    + ", by which no row can be found exactly: name another key.");
        }
    }

    public TablePlan plan() {
        return plan;
    }

    public RowMapper mapper() {
        return mapper;
    }

    public Side source() {
        return source;
    }

    /** Its scope is right for the rows that {@link #checkBound} has seen. */
    public Side target() {
        if (bound == null || !bound.needsChecks()) {
            return target;
        }
        List<String> scope = new ArrayList<>(target.scope());
        scope.set(0, bound.sql());
        return target.within(List.copyOf(scope));
    }

    /** Makes the target's scope right for all rows that it has now, whatever its collations. */
    public void checkBound() throws SQLException {
        if (bound != null) {
            bound.checkAll();
        }
    }

    /** The same for the rows that have these keys. */
    void checkBound(List<Lookup.Asked> keys, Encoder encoder) throws SQLException {
        if (bound != null && bound.needsChecks()) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            liveTarget().lookUp(keys, row -> identity(row, encoder), (identity, row) -> rows.add(row));
            bound.check(target.columns(), rows);
        }
    }

    public Destination destination() {
        return destination;
    }

    /** The target's rows that an update would find, in scope or not. */
    Side liveTarget() {
        return target.within(destination.keying().live());
    }

    /** Those of them, or of the soft-deleted rows, that another source may have written, if there can be any. */
    Optional<Side> foreignTarget(boolean areDead) throws SQLException {
        return foreignRows
                .condition()
                .map(sql -> target.within(
                        Stream.concat((areDead ? dead : destination.keying().live()).stream(), Stream.of(sql))
                                .toList()));
    }

    /** The target's soft-deleted rows, if it can have any. */
    Optional<Side> deadTarget() {
        return dead.isEmpty() ? Optional.empty() : Optional.of(target.within(dead));
    }

    /** Those of its watermark, if it has one. */
    Marks marks() {
        return Objects.requireNonNull(marks);
    }

    /** Whether a delete removes its row, rather than marking or closing it. */
    public boolean removesRows() {
        return destination.keying().live().isEmpty() && !plan.spec().keepsExtraRows();
    }

    /** Whether the job answers for each of the target's rows, and writes each of its stored columns. */
    boolean coversTarget() {
        return removesRows()
                && target.scope().isEmpty()
                && plan.target().columns().stream()
                        .allMatch(column -> column.computed()
                                || destination.table().findColumn(column.name()).isPresent());
    }

    /** Whether a row that the source has lost leaves the target, wherever it stands there. */
    boolean deletesAnyLiveRow() {
        return deletesAnyLiveRow;
    }

    /**
     * Whether a row can be written or deleted without a look at the target: its primary key finds it in one way only,
     * and the job writes all of its columns.
     */
    public boolean needsNoLook() {
        List<String> names = target.key().stream().map(Column::name).toList();
        return target.database().dialect().rows().upsertsCheaply()
                && hasOneSpelling
                && coversTarget()
                && plan.fields().stream().noneMatch(field -> field.role() == Field.Role.FLAG)
                && target.key().stream().noneMatch(column -> column.kind() == Kind.INSTANT)
                && plan.target()
                        .primaryKey()
                        .filter(index -> index.columns().equals(names)
                                && index.parts().stream().allMatch(part -> part.prefix() == 0))
                        .isPresent();
    }

    /** Whether rows with different keys can be written in any order, and side by side. */
    public boolean hasIndependentRows() {
        List<String> names = target.key().stream().map(Column::name).toList();
        return target.key().stream()
                        .noneMatch(column -> column.collation().ignoresCase()
                                || column.collation().ignoresTrailingSpaces())
                && plan.target().foreignKeys().stream()
                        .noneMatch(link -> link.parent().equals(plan.target().name()))
                && plan.target().indexes().stream()
                        .filter(Index::isUnique)
                        .allMatch(index -> index.columns().containsAll(names))
                && plan.target().expressionIndexes().stream().noneMatch(ExpressionIndex::unique);
    }

    /** Maps a source row of which only the key counts, and tells whether the target could hold that key. */
    public boolean mapKey(@Nullable Object[] row, @Nullable Object[] values) {
        return mapper.fillOnly(key, values, row) && (destination.keying().repeats() || hasWholeKey(values));
    }

    boolean hasWholeKey(@Nullable Object[] values) {
        for (int position : key) {
            if (values[position] == null) {
                return false;
            }
        }
        return true;
    }

    /** A row in the target's terms that has nothing but this key. */
    public @Nullable Object[] rowOfKey(@Nullable Object[] values) {
        @Nullable Object[] row = new Object[ignoring.length];
        for (int i = 0; i < key.length; i++) {
            row[key[i]] = values[i];
        }
        return row;
    }

    boolean hasKey() {
        return key.length > 0;
    }

    int[] keyPositions() {
        return key;
    }

    /** Of all that a memo about this table depends on. */
    String purpose() {
        Function<Side, List<Object>> describe = side -> List.of(
                side.database().facts().instance(),
                side.fromWhere(List.of()),
                side.columns().stream()
                        .map(column -> column.name() + column.declaration() + column.nullable())
                        .toList(),
                side.key().stream().map(Column::name).toList());
        return Names.digest(
                Json.write(List.of(plan.specDigest(source.database()), describe.apply(source), describe.apply(target))),
                32);
    }

    /** Appends the key of a row in the target's terms; or, if there is no key, the content of the whole row. */
    void encodeKey(@Nullable Object[] row, Encoder encoder) {
        for (int i = 0; key.length == 0 && i < ignoring.length; i++) {
            encoder.putComparable(content(row, i), ignoring[i]);
        }
        for (int position : key) {
            encoder.putComparable(row[position], ignoring[position]);
        }
    }

    void encodeRow(@Nullable Object[] row, Encoder encoder) {
        for (int i = 0; i < ignoring.length; i++) {
            encoder.putComparable(row[i], ignoring[i]);
        }
    }

    /** A hash of a row in the target's terms, which is the same for rows that have no {@link #differences}. */
    public long hashOfContent(@Nullable Object[] row, Encoder encoder) {
        encoder.clear();
        for (int i = 0; i < ignoring.length; i++) {
            encoder.putComparable(content(row, i), ignoring[i]);
        }
        return MurmurHash3.hash128x64(encoder.array(), 0, encoder.length(), 1)[0];
    }

    public Identity identity(@Nullable Object[] row, Encoder encoder) {
        encodeKey(row, encoder.clear());
        return new Identity(encoder.toBytes());
    }

    /** The positions at which two rows in the target's terms differ. */
    List<Integer> differences(@Nullable Object[] wanted, @Nullable Object[] stored, Encoder encoder) {
        List<Integer> positions = new ArrayList<>();
        for (int i = 0; i < ignoring.length; i++) {
            if (!areEqual(wanted[i], stored[i], i, encoder)
                    && !areEqual(content(wanted, i), content(stored, i), i, encoder)) {
                positions.add(i);
            }
        }
        return positions;
    }

    private boolean areEqual(@Nullable Object one, @Nullable Object other, int position, Encoder encoder) {
        if (Objects.equals(one, other)) {
            return true;
        }
        encoder.clear().putComparable(one, ignoring[position]);
        int split = encoder.length();
        encoder.putComparable(other, ignoring[position]);
        return Arrays.equals(encoder.array(), 0, split, encoder.array(), split, encoder.length());
    }

    private @Nullable Object content(@Nullable Object[] row, int position) {
        return Documents.content(target.columns().get(position).kind(), row[position]);
    }

    /** Each way in which the target may have spelled a row's key: as it is, and as another loader may have. */
    public List<List<Object>> spellings(@Nullable Object[] row) {
        if (hasOneSpelling) {
            @Nullable Object[] values = new Object[key.length];
            Arrays.setAll(values, i -> row[key[i]]);
            return List.of(Arrays.asList(values));
        }
        Set<List<Object>> spellings = new LinkedHashSet<>();
        for (UnaryOperator<String> guid :
                List.<UnaryOperator<String>>of(text -> text, Names::lower, text -> text.toUpperCase(Locale.ROOT))) {
            List<Object> values = new ArrayList<>();
            for (int position : key) {
                Object value = row[position];
                if (value instanceof Utf8 text && !spellings.isEmpty()) {
                    Utf8 kept = ignoring[position].padding()
                                    && !target.columns().get(position).type().fixed()
                            ? text.withoutTrailingSpaces()
                            : text;
                    value = ignoring[position].letterCase() ? Utf8.of(guid.apply(kept.toString())) : kept;
                }
                values.add(value);
            }
            spellings.add(values);
        }
        return List.copyOf(spellings);
    }

    /** The source key that would become this target row's, where the mapping can be undone. */
    public Optional<List<Object>> sourceKeyOf(@Nullable Object[] row) {
        List<Field> fields = plan.fields();
        @Nullable Object[] values = new Object[source.key().size()];
        for (int part = 0; part < values.length; part++) {
            Column column = source.key().get(part);
            int position = IntStream.of(key)
                    .filter(i -> fields.get(i).passes(column.name()))
                    .findFirst()
                    .orElse(-1);
            if (position < 0) {
                return Optional.empty();
            }
            boolean sameEngine =
                    source.database().dialect().isSameEngine(target.database().dialect());
            var back = new ValueFitter(
                    target.columns().get(position).type(),
                    column.withNullable(destination.keying().repeats()),
                    source.database().dialect().types(),
                    sameEngine);
            try {
                values[part] = back.fit(row[position], new ValueFitter.Changes());
            } catch (Misfit e) {
                return Optional.empty();
            }
        }
        return Optional.of(Arrays.asList(values));
    }
}
