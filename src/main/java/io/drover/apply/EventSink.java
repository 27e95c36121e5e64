package io.drover.apply;

import io.drover.model.DroverException;
import io.drover.model.Events;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a table's changes go besides a database. Each has a position of its own in the shadow table. */
public interface EventSink {

    /** An event that the sink can never take, by its place in the list. */
    record Refusal(int position, String column, String cause) {}

    /** What tells this sink from any other of the same table, for people and in the schedule table. No secret. */
    String name();

    /**
     * Returns once the sink has durably taken every event but those that it refuses, in order for each key.
     *
     * @throws Unavailable if it cannot be reached now
     */
    List<Refusal> send(Events events);

    /**
     * Gives the key of each row that the sink may hold, in any order and perhaps repeatedly, so that those which
     * left the source unseen can be deleted. A sink that cannot tell gives none.
     *
     * @param shape has no events
     */
    default void forEachKey(Events shape, Consumer<@Nullable Object[]> consumer) {}

    /** A failure that may pass by itself. */
    final class Unavailable extends DroverException {
        private static final long serialVersionUID = 1L;

        public Unavailable(String message, Throwable cause) {
            super(message, cause);
        }
    }
}
