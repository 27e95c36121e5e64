package io.drover.cdc;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Something to do now and then, but never for more than a small share of the time. */
final class Chore {
    private static final int REST_PER_WORK = 10;

    private final long leastRestNanos;
    private long dueAtNanos = System.nanoTime();
    private long begunAtNanos = dueAtNanos;

    Chore(Duration leastRest) {
        this.leastRestNanos = leastRest.toNanos();
    }

    /** If it is, the chore is taken to begin now. */
    boolean isDue() {
        begunAtNanos = System.nanoTime();
        return begunAtNanos - dueAtNanos >= 0;
    }

    void done() {
        long now = System.nanoTime();
        dueAtNanos = now
                + Math.max(leastRestNanos, Math.min(TimeUnit.MINUTES.toNanos(1), REST_PER_WORK * (now - begunAtNanos)));
    }
}
