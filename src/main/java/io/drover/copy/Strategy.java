package io.drover.copy;

/** How a table's loaded rows reach its readers. */
public enum Strategy {
    CREATE("created"),
    SWAP("replaced by a new table, in one rename"),
    REFILL("kept, and its rows replaced in one transaction"),
    APPEND("kept, and the rows added in one transaction"),
    MERGE("kept, and its rows added or updated batch by batch");

    private final String description;

    Strategy(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    boolean renames() {
        return this == CREATE || this == SWAP;
    }
}
