package io.drover.kafka;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.drover.job.KafkaOptions;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Kind;
import io.drover.model.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the reader for each record of one topic. The types come from Drover's header, else from Kafka Connect's
 * schema, else from the target table.
 */
public final class Readers {
    private final KafkaOptions options;
    private final String topic;
    private final Supplier<Optional<Table>> target;
    private final Map<Layout, EnvelopeReader> known = new HashMap<>();

    private final Map<String, Field> atTarget = new HashMap<>();

    private @Nullable EnvelopeReader last;

    /** What the last reader was made from: a header, or a value up to the end of its schema. */
    private byte[] evidence = {};

    public Readers(KafkaOptions options, String topic, Supplier<Optional<Table>> target) {
        this.options = options;
        this.topic = topic;
        this.target = target;
    }

    /**
     * The same object for records of the same layout.
     *
     * @throws IllegalArgumentException with a clause, if this record does not tell
     * @throws DroverException if no record like it could
     */
    public EnvelopeReader of(Letter letter) {
        byte[] header = letter.layout;
        byte[] value = letter.value;
        try {
            if (header != null) {
                return last != null && Arrays.equals(header, evidence)
                        ? last
                        : remember(Layout.fromHeader(new String(header, StandardCharsets.UTF_8)), header, false);
            } else if (letter.key == null) {
                throw new IllegalArgumentException("it has no key");
            } else if (value == null) {
                return last != null ? last : ofAnyRow();
            } else if (last != null && evidence.length > 0 && Arrays.mismatch(evidence, value) == evidence.length) {
                return last;
            }
            return ofDebezium(letter.key, value);
        } catch (IOException | UncheckedIOException | ClassCastException | IndexOutOfBoundsException e) {
            throw new IllegalArgumentException("it is not Debezium's JSON", e);
        }
    }

    private EnvelopeReader ofDebezium(byte[] key, byte[] value) throws IOException {
        List<String> keyNames;
        try (JsonParser json = RowParser.payloadOf(key)) {
            keyNames = names(json);
        }
        try (JsonParser json = RowParser.payloadOf(value)) {
            if (RowParser.hasSchema(value)) {
                byte[] schema =
                        Arrays.copyOf(value, (int) json.currentTokenLocation().getByteOffset());
                List<Field> fields = ConnectSchemas.fieldsOf(new String(schema, StandardCharsets.UTF_8) + "null}");
                return remember(Layout.of(fields, keyNames, true), schema, true);
            }
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                if (json.nextToken() == JsonToken.START_OBJECT
                        && List.of("before", "after").contains(json.currentName())) {
                    return remember(
                            Layout.of(
                                    names(json).stream()
                                            .map(name -> atTarget.computeIfAbsent(name, this::asAtTarget))
                                            .toList(),
                                    keyNames,
                                    true),
                            new byte[0],
                            true);
                }
                json.skipChildren();
            }
        }
        throw new IllegalArgumentException("it is no envelope with a row");
    }

    /** The unit of a time, and whether a decimal is digits or base64, cannot be seen, and are not guessed. */
    private Field asAtTarget(String name) {
        Column column = target.get()
                .flatMap(table -> table.findColumn(name))
                .orElseThrow(() -> untyped("the target has no column " + name + " to go by"));
        boolean isCount =
                !options.format().isoTimes() && (column.kind() == Kind.TIME || column.kind() == Kind.TIMESTAMP);
        if (isCount || column.kind() == Kind.DECIMAL) {
            throw untyped("Debezium has several forms for column " + name + " that look alike");
        }
        return new Field(Column.of(name, column.type(), ""), Wire.of(column.type(), options.format(), false));
    }

    private DroverException untyped(String reason) {
        return new DroverException("The records of " + topic + " carry no types, and " + reason
                + ": set schemas.enable=true on Kafka Connect's JSON converters.");
    }

    /** Debezium's tombstone says nothing of its table. */
    private EnvelopeReader ofAnyRow() {
        List<EnvelopeReader> found = new ArrayList<>();
        TopicScan.until(
                Clients.of(options),
                topic,
                record -> record.key() != null && record.value() != null && found.add(of(Letter.of(record))));
        if (found.isEmpty()) {
            throw new IllegalArgumentException("it is a tombstone, and the topic has no row that gives its types");
        }
        return found.get(0);
    }

    private EnvelopeReader remember(Layout layout, byte[] madeFrom, boolean isDebeziums) {
        if (layout.key().isEmpty()) {
            throw new IllegalArgumentException("its key has no fields");
        }
        evidence = madeFrom;
        last = known.computeIfAbsent(layout, it -> new EnvelopeReader(it, isDebeziums));
        return last;
    }

    private static List<String> names(JsonParser object) throws IOException {
        List<String> names = new ArrayList<>();
        while (object.nextToken() == JsonToken.FIELD_NAME) {
            names.add(object.currentName());
            object.nextToken();
            object.skipChildren();
        }
        return names;
    }
}
