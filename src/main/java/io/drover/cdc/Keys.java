package io.drover.cdc;

import io.drover.dialect.KeyConditions;
import io.drover.dialect.Types;
import io.drover.model.Column;
import io.drover.model.Reject;
import io.drover.model.Utf8;
import io.drover.model.ValueType;
import io.drover.sync.Encoder;
import io.drover.sync.Identity;
import io.drover.sync.Lookup;
import io.drover.sync.Side;
import io.drover.sync.Spill;
import io.drover.table.RowShape;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How one consumer tells a source's rows apart: byte for byte, whatever the source's collation. Where keys may repeat,
 * all that become one key at the consumer count as one, since they leave it together.
 */
final class Keys {
    private final Side side;
    private final int[] positions;
    private final boolean repeats;
    private final Encoder.Ignoring[] ignoring;
    private final int fractionDigits;
    private final boolean emptyIsNull;
    private final ThreadLocal<Encoder> encoders = ThreadLocal.withInitial(Encoder::new);

    /** The side's key is part of the captured one, and becomes the consumer's columns, of these types. */
    Keys(Side side, boolean repeats, List<Column> atConsumer, Types types) {
        this.side = side;
        this.positions = side.keyPositions();
        this.repeats = repeats;
        this.ignoring = IntStream.range(0, positions.length)
                .mapToObj(i -> new Encoder.Ignoring(
                        side.key().get(i).type().fixed()
                                || (repeats && atConsumer.get(i).type().fixed()),
                        false))
                .toArray(Encoder.Ignoring[]::new);
        this.fractionDigits = repeats ? types.maxFractionDigits() : 9;
        this.emptyIsNull = repeats && types.storesEmptyAsNull();
    }

    Side side() {
        return side;
    }

    List<Column> columns() {
        return side.key();
    }

    boolean repeats() {
        return repeats;
    }

    RowShape shape() {
        return new RowShape(side.columns(), side.key(), Reject.Form.SOURCE_KEY);
    }

    Key key(@Nullable Object[] values, char operation) {
        return new Key(identity(values), values, operation);
    }

    /** Of a row that the side gave. */
    @Nullable
    Object[] valuesOf(@Nullable Object[] row) {
        @Nullable Object[] values = new Object[positions.length];
        for (int i = 0; i < positions.length; i++) {
            values[i] = row[positions[i]];
        }
        return values;
    }

    Identity identityOfRow(@Nullable Object[] row) {
        return identity(valuesOf(row));
    }

    /** A row like the side's that has nothing but this key. */
    @Nullable
    Object[] rowOf(Key key) {
        @Nullable Object[] row = new Object[side.columns().size()];
        for (int i = 0; i < positions.length; i++) {
            row[positions[i]] = key.values[i];
        }
        return row;
    }

    private Identity identity(@Nullable Object[] values) {
        Encoder encoder = encoders.get().clear();
        for (int i = 0; i < positions.length; i++) {
            encoder.putComparable(repeats ? asStored(values[i]) : values[i], ignoring[i]);
        }
        return new Identity(encoder.toBytes());
    }

    private @Nullable Object asStored(@Nullable Object value) {
        if (value instanceof Temporal time && time.isSupported(ChronoField.NANO_OF_SECOND)) {
            int nanos = time.get(ChronoField.NANO_OF_SECOND);
            return time.with(
                    ChronoField.NANO_OF_SECOND,
                    nanos - nanos % BigInteger.TEN.pow(9 - fractionDigits).intValue());
        }
        boolean isEmpty = (value instanceof Utf8 text && text.length() == 0)
                || (value instanceof byte[] bytes && bytes.length == 0);
        return emptyIsNull && isEmpty ? null : value;
    }

    /** Finds the rows that have these keys now. */
    Lookup lookUp(List<Key> keys) {
        List<Lookup.Asked> asked = new ArrayList<>(keys.size());
        for (Key key : keys) {
            asked.add(
                    new Lookup.Asked(key.identity, List.of(Arrays.asList(repeats ? widened(key.values) : key.values))));
        }
        return new Lookup(side, asked, this::identityOfRow);
    }

    /** Leaves open each value that stands for others too. */
    private @Nullable Object[] widened(@Nullable Object[] values) {
        @Nullable Object[] wider = values.clone();
        for (int i = 0; i < wider.length; i++) {
            ValueType type = side.key().get(i).type();
            if ((type.kind().hasFractionalSeconds() && type.scale() > fractionDigits)
                    || (ignoring[i].padding() && !type.fixed())
                    || (emptyIsNull && asStored(values[i]) == null)) {
                wider[i] = KeyConditions.ANY;
            }
        }
        return wider;
    }

    void store(Key key, Spill.Records list) {
        Encoder encoder = encoders.get().clear().putInt(key.operation);
        for (Object value : key.values) {
            encoder.putRestorable(value);
        }
        list.add(encoder.array(), 0, encoder.length());
    }

    Key restore(ByteBuffer record) {
        char operation = (char) record.getInt();
        @Nullable Object[] values = new Object[positions.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = Encoder.restore(record, side.key().get(i).kind());
        }
        return key(values, operation);
    }
}
