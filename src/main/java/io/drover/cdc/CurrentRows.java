package io.drover.cdc;

import io.drover.sync.Identity;
import io.drover.sync.Lookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what the source has now for some keys, in pages that are bounded in bytes. */
final class CurrentRows implements AutoCloseable {
    private static final long MOST_BYTES = 4 << 20;

    /**
     * Some rows.
     *
     * @param gone the keys that no row has, which only the last page knows
     */
    record Page(List<@Nullable Object[]> rows, List<Key> gone, boolean isFirst) {}

    private final Lookup lookup;
    private final List<Key> keys;
    private final Set<Identity> found = new HashSet<>();
    private boolean isFirst = true;

    CurrentRows(Keys of, List<Key> keys) {
        this.lookup = of.lookUp(keys);
        this.keys = keys;
    }

    boolean hasNext() {
        return lookup.hasMore();
    }

    Page next() throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        long bytes = 0;
        while (lookup.hasMore() && bytes < MOST_BYTES) {
            bytes += lookup.read((identity, row) -> {
                found.add(identity);
                rows.add(row);
            });
        }
        Page page = new Page(
                rows,
                lookup.hasMore()
                        ? List.of()
                        : keys.stream()
                                .filter(key -> !found.contains(key.identity))
                                .toList(),
                isFirst);
        isFirst = false;
        return page;
    }

    @Override
    public void close() {
        lookup.close();
    }
}
