package io.drover.sync;

import java.sql.SQLException;
import java.util.Optional;

/** The rows of a shared table that another source may have written. A job neither changes nor deletes them. */
@FunctionalInterface
public interface ForeignRows {
    ForeignRows NONE = Optional::empty;

    /** The target's SQL for those rows. It is empty if the job has the table to itself, or may overwrite any row. */
    Optional<String> condition() throws SQLException;

    /** The rows for which a condition is false or unknown. Without a condition that is every row. */
    static String outside(String condition) {
        return condition.isEmpty() ? "1 = 1" : "CASE WHEN " + condition + " THEN 1 ELSE 0 END = 0";
    }
}
