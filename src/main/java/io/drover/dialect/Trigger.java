package io.drover.dialect;

import io.drover.model.TableName;
import java.util.List;

/**
 * A trigger as a catalog has it.
 *
 * @param table the one that it is on
 * @param body its text, with that of any function that it calls; empty if the login may not read it
 * @param version changes when it is made anew, disabled or enabled, as far as the engine shows that
 * @param drop the statements that remove it, and any function that Drover made for it
 * @param failsWrites whether it no longer compiles, so that the server refuses every write to its table
 */
public record Trigger(
        TableName table,
        String name,
        boolean enabled,
        String body,
        String version,
        List<String> drop,
        boolean failsWrites) {

    public Trigger(TableName table, String name, boolean enabled, String body, String version, List<String> drop) {
        this(table, name, enabled, body, version, drop, false);
    }

    /** A server that ignores the case of names may spell a table's differently in different views. */
    public boolean isOn(TableName other) {
        return table.schema().equals(other.schema()) && table.name().equalsIgnoreCase(other.name());
    }

    /**
     * A trigger to create.
     *
     * @param name see {@link Capture#triggerName}
     * @param create statements that may be run again if the last did not happen
     * @param repair makes the trigger that has this name now what it should be; none if it is, or if there is no such
     *     trigger
     */
    public record Design(TableName table, String name, List<String> create, List<String> repair) {

        public Design(TableName table, String name, List<String> create) {
            this(table, name, create, List.of());
        }

        public boolean needsRepair() {
            return !repair.isEmpty();
        }
    }
}
