package io.drover.cdc;

import io.drover.dialect.KeyConditions;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Feeds that move together, one pass at a time. Lanes are independent of each other. */
interface Lane extends AutoCloseable {
    /** As many as four full queries of a lookup find. */
    int KEYS_PER_CHUNK = 4 * KeyConditions.MOST_KEYS;

    List<Feed> feeds();

    /** For those of its tables that can be compared with the source. */
    default List<DriftCheck> checks() {
        return List.of();
    }

    /** Whether it rejects rows for a rule that its consumer no longer has, so that a new session must take over. */
    default boolean isOutdated() throws SQLException {
        return false;
    }

    /** Whether it has work left though no shadow row is new. */
    boolean isOwedAPass();

    /** Announces a pass, in which these feeds have new rows. */
    void expect(Set<Feed> busy);

    @Override
    default void close() {}
}
