package io.drover.kafka;

import org.jspecify.annotations.Nullable;

/** A record's key, which also takes the broker's answer. No route can make one look delivered. */
final class Parcel {
    final int position;
    final byte[] key;
    volatile boolean delivered;
    volatile @Nullable Exception failure;

    /** The position is that of its event in the batch. */
    Parcel(int position, byte[] key) {
        this.position = position;
        this.key = key;
    }
}
