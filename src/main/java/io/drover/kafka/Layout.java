package io.drover.kafka;

import io.drover.job.KafkaOptions;
import io.drover.model.Column;
import io.drover.model.Events;
import io.drover.model.Json;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.ValueType;
import java.util.List;
import java.util.Map;

/**
 * The fields of a table's records. Each record carries them in a header, since the envelope alone does not tell
 * a count of milliseconds from one of microseconds, or how long a text may be.
 *
 * @param unique as in {@link Events}
 */
record Layout(List<Field> fields, List<Field> key, boolean unique) {
    static final String HEADER = "drover.layout";

    static Layout of(Events events, KafkaOptions.Format format) {
        boolean isMySql = connector(events.origin()).matches("mysql|mariadb");
        List<Field> fields = events.columns().stream()
                .map(column -> new Field(column, Wire.of(column.type(), format, isMySql)))
                .toList();
        return of(fields, events.key().stream().map(Column::name).toList(), events.unique());
    }

    static Layout of(List<Field> fields, List<String> key, boolean unique) {
        return new Layout(
                fields,
                key.stream()
                        .map(name -> Names.find(fields, field -> field.column().name(), name)
                                .orElseThrow(() -> new IllegalArgumentException("the key's " + name + " is no column")))
                        .toList(),
                unique);
    }

    /** The engine as Debezium names its connector. */
    static String connector(Events.Origin origin) {
        return Names.lower(origin.engine()).replace(" ", "");
    }

    String header() {
        return Json.write(Json.object(
                "columns", fields.stream().map(Layout::describe).toList(),
                "key", key.stream().map(field -> field.column().name()).toList(),
                "unique", unique));
    }

    static Layout fromHeader(String text) {
        if (Json.read(text) instanceof Map<?, ?> header
                && header.get("columns") instanceof List<?> columns
                && header.get("key") instanceof List<?> key
                && header.get("unique") instanceof Boolean unique) {
            return of(
                    columns.stream().map(column -> field((List<?>) column)).toList(),
                    key.stream().map(String::valueOf).toList(),
                    unique);
        }
        throw new IllegalArgumentException("its header " + HEADER + " is incomplete");
    }

    private static Field field(List<?> parts) {
        String flags = (String) parts.get(5);
        ValueType type = new ValueType(
                Kind.valueOf((String) parts.get(2)),
                ((Number) parts.get(3)).intValue(),
                ((Number) parts.get(4)).intValue(),
                flags.contains("u"),
                flags.contains("f"),
                flags.contains("b")
                        ? ValueType.Unit.UTF8_BYTES
                        : flags.contains("w") ? ValueType.Unit.UTF16_UNITS : ValueType.Unit.CHARACTERS);
        return new Field(
                Column.of((String) parts.get(0), type, "").withNullable(flags.contains("n")),
                Wire.valueOf((String) parts.get(1)));
    }

    /** The flags stand for nullable, unsigned, fixed, and a length in bytes or in UTF-16 words. */
    private static List<Object> describe(Field field) {
        ValueType type = field.column().type();
        String flags = (field.column().nullable() ? "n" : "")
                + (type.unsigned() ? "u" : "")
                + (type.fixed() ? "f" : "")
                + (type.unit() == ValueType.Unit.UTF8_BYTES
                        ? "b"
                        : type.unit() == ValueType.Unit.UTF16_UNITS ? "w" : "");
        return List.of(
                field.column().name(), field.wire().name(), type.kind().name(), type.size(), type.scale(), flags);
    }
}
