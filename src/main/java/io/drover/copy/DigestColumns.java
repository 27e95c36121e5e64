package io.drover.copy;

import io.drover.dialect.RowSource;
import io.drover.dialect.Types;
import io.drover.model.Column;
import io.drover.model.DefaultValue;
import io.drover.model.Json;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.Table;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The columns by which a table's rows are hashed, as they were when a copy filled it. They are stored with the digest,
 * which therefore still holds when a column is widened or added.
 *
 * @param key those that tell an updated row from a deleted and an inserted one; empty if there are none
 * @param unwritten those that the copy left to the table's defaults and triggers
 */
record DigestColumns(List<Part> parts, List<String> key, List<String> unwritten) {
    /** The kind in which a column's values are hashed, and whether they are padded to a length. */
    record Part(String name, Kind kind, boolean fixed) {}

    static DigestColumns of(Table table, List<Column> columns) {
        List<String> names = columns.stream().map(Column::name).toList();
        Table keyed = table.withIndexes(table.indexes().stream()
                .filter(index -> names.containsAll(index.columns()))
                .toList());
        return new DigestColumns(
                columns.stream()
                        .map(column -> new Part(
                                column.name(), column.kind(), column.type().fixed()))
                        .toList(),
                RowSource.keyOf(keyed).stream().map(Column::name).toList(),
                List.of());
    }

    /** For a table that puts values of its own into the columns that are not written. */
    static DigestColumns withUnwritten(Table table, List<Column> written) {
        DigestColumns own = of(table, written);
        List<Column> others = own.others(table)
                .filter(column -> column.kind() != Kind.UNSUPPORTED)
                .toList();
        return new DigestColumns(
                Stream.concat(own.parts.stream(), of(table, others).parts.stream())
                        .toList(),
                own.key,
                others.stream().map(Column::name).toList());
    }

    /** The table's columns that hold values and are no part. */
    private Stream<Column> others(Table table) {
        return table.columns().stream()
                .filter(column -> !column.computed() && find(column.name()).isEmpty());
    }

    /** Whether a column that is no part has values which cannot be foreseen, as from a counter or the clock. */
    boolean missesGeneratedValues(Table table) {
        return others(table).anyMatch(column -> column.kind() != Kind.UNSUPPORTED && !hasKnownDefault(column));
    }

    /** The columns that are no part, and whose values cannot be read. */
    List<Column> unreadableIn(Table table) {
        return others(table).filter(column -> column.kind() == Kind.UNSUPPORTED).toList();
    }

    Optional<Part> find(String name) {
        return Names.find(parts, Part::name, name);
    }

    /** Those that the table no longer has. */
    List<String> missingFrom(Table table) {
        return parts.stream()
                .map(Part::name)
                .filter(name -> table.findColumn(name).isEmpty())
                .toList();
    }

    /** Whether a column that is no part is hashed too, since it is known what a row gets there that Drover writes. */
    static boolean hasKnownDefault(Column column) {
        return !column.computed()
                && column.kind() != Kind.UNSUPPORTED
                && column.identity() == null
                && (column.defaultValue() == null
                        ? column.nullable()
                        : column.defaultValue() instanceof DefaultValue.Constant);
    }

    /** The columns that count, as they are to be read. A reading that was written as wall-clock time is read as such. */
    List<Column> toRead(Table table, Types types) {
        return table.columns().stream()
                .filter(column -> find(column.name()).isPresent() || hasKnownDefault(column))
                .map(column -> column.kind() == Kind.INSTANT
                                && find(column.name())
                                        .filter(part -> part.kind() == Kind.TIMESTAMP || part.kind() == Kind.DATE)
                                        .isPresent()
                        ? types.asWallClock(column)
                        : column)
                .toList();
    }

    String toJson() {
        return Json.write(List.of(
                parts.stream()
                        .map(part -> List.<Object>of(part.name(), part.kind().name(), part.fixed()))
                        .toList(),
                key,
                unwritten));
    }

    static DigestColumns parse(String json) {
        List<?> all = (List<?>) Objects.requireNonNull(Json.read(json));
        List<?> parts = (List<?>) all.get(0);
        List<?> key = (List<?>) all.get(1);
        return new DigestColumns(
                parts.stream()
                        .<List<?>>map(part -> (List<?>) part)
                        .map(part -> new Part(
                                (String) part.get(0), Kind.valueOf((String) part.get(1)), (Boolean) part.get(2)))
                        .toList(),
                key.stream().map(String::valueOf).toList(),
                ((List<?>) all.get(2)).stream().map(String::valueOf).toList());
    }
}
