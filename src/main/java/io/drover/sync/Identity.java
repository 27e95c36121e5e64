package io.drover.sync;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The comparable bytes of a key, by which rows of the two sides find each other whatever their collations. */
public final class Identity implements Comparable<Identity> {
    private final byte[] bytes;
    private final int hash;

    /** The first bytes, which settle most comparisons without a look at the array. */
    private final long head;

    public Identity(byte[] bytes) {
        this.bytes = bytes;
        int mixed = 0;
        for (byte part : bytes) {
            // The usual 31 would give neighbouring integers the same hashes.
            mixed = 1_000_003 * mixed + part;
        }
        this.hash = mixed;
        long first = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            first = first << Byte.SIZE | (i < bytes.length ? bytes[i] & 0xFF : 0);
        }
        this.head = first;
    }

    public int length() {
        return bytes.length;
    }

    @Override
    public int compareTo(Identity other) {
        return head != other.head ? Long.compareUnsigned(head, other.head) : Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Identity that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
