package io.drover.model;

/**
 * What became of rows. Each row read is written, rejected or skipped.
 *
 * @param skipped rows that a route sent to {@code table:skip}
 * @param truncated values that lost digits of a second which the target engine cannot keep
 * @param emptied empty values that the target engine stores as NULL
 */
public record Tally(long read, long written, long rejected, long skipped, long truncated, long emptied) {
    public static final Tally ZERO = new Tally(0, 0, 0, 0, 0, 0);

    /** The correction for rows that were counted as written and then rejected. */
    public static Tally withdrawn(long rows) {
        return new Tally(0, -rows, rows, 0, 0, 0);
    }

    /** By how much each count has grown since an earlier tally. One that has fallen gives 0. */
    public Tally beyond(Tally earlier) {
        return new Tally(
                Math.max(0, read - earlier.read),
                Math.max(0, written - earlier.written),
                Math.max(0, rejected - earlier.rejected),
                Math.max(0, skipped - earlier.skipped),
                Math.max(0, truncated - earlier.truncated),
                Math.max(0, emptied - earlier.emptied));
    }

    public Tally plus(Tally other) {
        return new Tally(
                read + other.read,
                written + other.written,
                rejected + other.rejected,
                skipped + other.skipped,
                truncated + other.truncated,
                emptied + other.emptied);
    }
}
