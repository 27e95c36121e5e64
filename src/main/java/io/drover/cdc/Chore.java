package io.drover.cdc;

import java.time.Duration;

/** Something to do now and then, but never for more than a small share of the time. */
final class Chore {
    private static final Duration LONGEST_REST = Duration.ofSeconds(20);

    private final int restPerWork;
    private final long leastRestNanos;
    private long dueAtNanos = System.nanoTime();
    private long begunAtNanos = dueAtNanos;

    /** After each time it rests for so many times as long as that took, but at least for the given time. */
    Chore(Duration leastRest, int restPerWork) {
        this.restPerWork = restPerWork;
        this.leastRestNanos = leastRest.toNanos();
    }

    /** If it is, the chore is taken to begin now. */
    boolean isDue() {
        begunAtNanos = System.nanoTime();
        return begunAtNanos - dueAtNanos >= 0;
    }

    void done() {
        long now = System.nanoTime();
        dueAtNanos =
                now + Math.max(leastRestNanos, Math.min(LONGEST_REST.toNanos(), restPerWork * (now - begunAtNanos)));
    }
}
