package io.drover.sync;

import io.drover.model.Column;
import io.drover.model.Values;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a row between reading it and matching it: the hashes of its key and of its values, and its key.
 * It is a view of a record of a {@link Spill}.
 */
record Fingerprint(ByteBuffer bytes) {

    /** Where a row came from. */
    enum Origin {
        SOURCE,
        /** A source row that cannot be written. It only keeps the target's row from being taken for an extra one. */
        MISFIT,
        TARGET
    }

    record Hash(long high, long low) {}

    private static final List<Origin> ORIGINS = List.of(Origin.values());
    private static final int ROW_HASH = 16;
    private static final int ORIGIN = 32;
    private static final int SIZE = 36;
    private static final int BUCKET = 40;
    private static final int KEY = 44;

    /** Leaves the record in the encoder. The key is the row's values at those positions, in its own side's terms. */
    static void write(
            Encoder out, long[] keyHash, long[] rowHash, Origin origin, int bucket, @Nullable Object[] row, int[] key) {
        out.clear().putLong(keyHash[0]).putLong(keyHash[1]).putLong(rowHash[0]).putLong(rowHash[1]);
        out.putInt(ORIGINS.indexOf(origin))
                .putInt((int) Math.min(Integer.MAX_VALUE, Values.sizeOf(row)))
                .putInt(bucket);
        for (int position : key) {
            out.putRestorable(row[position]);
        }
    }

    /** One that can only be looked up again. */
    static Fingerprint ofKey(Encoder encoder, @Nullable Object[] row, int[] key) {
        write(encoder, new long[2], new long[2], Origin.SOURCE, 0, row, key);
        return new Fingerprint(ByteBuffer.wrap(encoder.toBytes()));
    }

    Hash keyHash() {
        return new Hash(bytes.getLong(0), bytes.getLong(Long.BYTES));
    }

    Hash rowHash() {
        return new Hash(bytes.getLong(ROW_HASH), bytes.getLong(ROW_HASH + Long.BYTES));
    }

    Origin origin() {
        return ORIGINS.get(bytes.getInt(ORIGIN));
    }

    int rowBytes() {
        return bytes.getInt(SIZE);
    }

    int bucket() {
        return bytes.getInt(BUCKET);
    }

    @Nullable
    Object[] key(List<Column> columns) {
        ByteBuffer values = bytes.duplicate().position(KEY);
        @Nullable Object[] key = new Object[columns.size()];
        for (int i = 0; i < key.length; i++) {
            key[i] = Encoder.restore(values, columns.get(i).kind());
        }
        return key;
    }
}
