package io.drover.cdc;

import io.drover.model.ValueType;

/** Compares what types hold. */
final class Widths {
    private Widths() {}

    /** Whether a column of one type takes every value of another. */
    static boolean holds(ValueType column, ValueType values) {
        if (column.kind() != values.kind()) {
            return false;
        }
        return switch (column.kind()) {
            case INTEGER -> column.minInteger() <= values.minInteger() && column.maxInteger() >= values.maxInteger();
            case DECIMAL ->
                column.isUnbounded()
                        || (!values.isUnbounded()
                                && column.scale() >= values.scale()
                                && column.size() - column.scale() >= values.size() - values.scale());
            case TEXT, BINARY -> column.isUnbounded() || (!values.isUnbounded() && column.size() >= values.size());
            default -> column.scale() >= values.scale();
        };
    }
}
