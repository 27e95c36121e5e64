package io.drover.transform;

import io.drover.model.Kind;
import org.jspecify.annotations.Nullable;

/** A row between its value maps and its fitting, while a script and a route edit it. */
final class Draft {

    /**
     * What stands at one place of a draft: first each target column, and then each column that was read.
     *
     * @param written whether it is a target column
     */
    record Cell(String name, Kind kind, boolean written, boolean editable) {}

    final @Nullable Object[] values;
    private final boolean[] edited;
    private RowMapper.@Nullable Fault fault;

    Draft(@Nullable Object[] values) {
        this.values = values;
        this.edited = new boolean[values.length];
    }

    void edit(int cell, @Nullable Object value) {
        values[cell] = value;
        edited[cell] = true;
    }

    boolean isEdited(int cell) {
        return edited[cell];
    }

    /** The first cause is kept. */
    void refuse(String column, String cause) {
        fault = fault != null ? fault : new RowMapper.Fault(column, cause);
    }

    /** A row that is left out has no other fault. */
    void skip() {
        fault = RowMapper.Fault.SKIP;
    }

    RowMapper.@Nullable Fault fault() {
        return fault;
    }
}
