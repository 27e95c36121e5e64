package io.drover.model;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One change of one row, for a sink that is no table. */
public final class Event {

    public enum Type {
        /** A row of the first copy. */
        READ,
        CREATE,
        UPDATE,
        DELETE;

        /** As Debezium's envelope has it. */
        public String letter() {
            return Names.lower(name().substring(0, 1));
        }
    }

    private final Type type;
    private final @Nullable Object @Nullable [] before;
    private final @Nullable Object @Nullable [] after;
    private final Instant time;

    public Event(Type type, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, Instant time) {
        this.type = type;
        this.before = before;
        this.after = after;
        this.time = time;
    }

    public Type type() {
        return type;
    }

    /** The row before an update, if it is known, or before a delete, though perhaps with its key alone. */
    public @Nullable Object @Nullable [] before() {
        return before;
    }

    /** The row, unless it was deleted. */
    public @Nullable Object @Nullable [] after() {
        return after;
    }

    /** The image that holds the key. */
    public @Nullable Object[] row() {
        return Objects.requireNonNull(type == Type.DELETE ? before : after);
    }

    /** Of the change at the source, or of the reading for a first copy. */
    public Instant time() {
        return time;
    }
}
