package io.drover.table;

import io.drover.model.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How updates and deletes find and change a destination's rows.
 *
 * @param live the condition on a row that is neither soft-deleted nor a past version, if there can be others
 * @param softDelete the columns that a delete sets instead of removing the row; empty for a hard delete
 * @param versions the columns of a zipper table, if it is one
 * @param repeats whether rows may share a key or have NULL in it, so that they are deleted together and never updated
 */
public record Keying(
        List<Column> key,
        List<String> live,
        List<Column> softDelete,
        @Nullable Versions versions,
        boolean repeats) {

    /** For a destination that only takes inserts. */
    public static final Keying NONE = new Keying(List.of(), List.of(), List.of(), null, false);

    /** The columns that date a version, and the value of {@code current} for a past one. */
    public record Versions(Column from, Column to, Column current, Object past) {}
}
