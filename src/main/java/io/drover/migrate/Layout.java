package io.drover.migrate;

import io.drover.model.StoredValues;
import io.drover.table.RowShape;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where things stand in a migration's row: first the columns that the mapper reads, and then what only this mode does. */
final class Layout {

    final RowShape shape;
    final int[] key;
    final int id;

    /** The old key as the id map has it. */
    final int keyText;

    /** True if the map has the id, false if only the target has, and null if it is new. */
    final int stored;

    final int tier;

    /** For each link, the parent's new id; and its old key, if the parent has no id. */
    final int[] parentIds;

    final int[] missingParents;
    final int width;

    Layout(Blueprint blueprint) {
        this.shape = blueprint.plan().shape();
        List<Blueprint.Link> links = blueprint.links();
        int next = shape.columns().size();
        this.key = blueprint.key().stream().mapToInt(this::of).toArray();
        this.id = find(Blueprint.NEW_ID).orElse(-1);
        this.keyText = next;
        this.stored = next + 1;
        this.tier = next + 2;
        this.parentIds = links.stream()
                .mapToInt(
                        link -> link.column() == null ? -1 : find(link.column()).orElse(next + 3))
                .toArray();
        this.missingParents =
                IntStream.range(0, links.size()).map(i -> next + 4 + i).toArray();
        this.width = next + 4 + links.size();
    }

    Optional<Integer> find(String column) {
        return IntStream.range(0, shape.columns().size())
                .filter(i -> shape.columns().get(i).name().equals(column))
                .boxed()
                .findFirst();
    }

    int of(String column) {
        return find(column).orElseThrow();
    }

    long tierOf(@Nullable Object[] row) {
        return row[tier] instanceof Long number ? number : 0;
    }

    boolean haveOneKey(@Nullable Object[] one, @Nullable Object[] other) {
        for (int position : key) {
            if (one[position] == null || !Objects.deepEquals(one[position], other[position])) {
                return false;
            }
        }
        return tierOf(one) == tierOf(other);
    }

    String showKey(@Nullable Object[] row) {
        return StoredValues.show(shape.key(), shape.keyOf(row));
    }

    /** Whether the value at this position only stands for an id that has not been given yet. */
    boolean isPending(@Nullable Object[] row, int position) {
        return position >= 0
                && ((position == id && row[stored] == null)
                        || IntStream.range(0, parentIds.length)
                                .anyMatch(i -> parentIds[i] == position && row[missingParents[i]] != null));
    }
}
