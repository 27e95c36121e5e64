package io.drover.sync;

import io.drover.model.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers one thread's rows into batches that are bounded in rows and in bytes. */
final class RowBuffer {

    private static final int MOST_ROWS = 4_000;
    private static final int MOST_BYTES = 2 << 20;

    private final Consumer<List<@Nullable Object[]>> consumer;
    private final List<@Nullable Object[]> rows = new ArrayList<>();
    private long bytes;

    RowBuffer(Consumer<List<@Nullable Object[]>> consumer) {
        this.consumer = consumer;
    }

    void add(@Nullable Object[] row) {
        rows.add(row);
        bytes += Values.sizeOf(row);
        if (rows.size() >= MOST_ROWS || bytes >= MOST_BYTES) {
            flush();
        }
    }

    void flush() {
        consumer.accept(rows);
        rows.clear();
        bytes = 0;
    }
}
