package io.drover.job;

import io.drover.model.Restriction;
import io.drover.model.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which source tables to take, and how to load them.
 *
 * @param pattern {@code table} or {@code schema.table}, in which {@code *} matches anything; a part may be quoted
 * @param query a SELECT in the source's SQL that stands in for a table, whose name the pattern then is
 * @param target the target's name, written like the pattern, if it is not the source's
 * @param where a condition in the source's SQL
 * @param maxRejects how many rows of a table may be rejected before the table fails
 * @param allowed the restrictions of the login under which the table may be read all the same
 */
public record TableSpec(
        String pattern,
        @Nullable String query,
        @Nullable String target,
        @Nullable String where,
        Load load,
        int maxRejects,
        Mapping mapping,
        SyncOptions sync,
        Set<Restriction> allowed) {

    public static final String EVERY_TABLE = "*";
    public static final int DEFAULT_MAX_REJECTS = 1_000;

    /** What happens to the rows that the target table already has. */
    public enum Load {
        /** They are replaced if Drover put them there; otherwise the table is refused. */
        REPLACE_OWN,
        REPLACE,
        APPEND,
        /** Those with a source row's key are updated: a sync that deletes nothing. */
        UPSERT,
        /** The same, with rows that a migration finds again by their old keys. */
        MIGRATE,
        /** In a migration: only missing rows are added. */
        INSERT,
        /** In a migration: only rows that are there are changed. */
        UPDATE,
        /** In a migration: the rows with the source's keys are deleted. */
        DELETE;

        public boolean addsRows() {
            return this != UPDATE && this != DELETE;
        }
    }

    /** A table that is copied, so that no rows are compared. */
    public TableSpec(
            String pattern,
            @Nullable String target,
            @Nullable String where,
            Load load,
            int maxRejects,
            Mapping mapping) {
        this(pattern, null, target, where, load, maxRejects, mapping, SyncOptions.NONE, Set.of());
    }

    public static TableSpec of(String pattern, Load load) {
        return new TableSpec(pattern, null, null, load, DEFAULT_MAX_REJECTS, Mapping.NONE);
    }

    /** Whether the target may have rows that the source lacks. */
    public boolean keepsExtraRows() {
        return (load != Load.REPLACE_OWN && load != Load.REPLACE) || sync.deletes() == SyncOptions.Deletes.IGNORE;
    }

    /**
     * Whether the rows under its keys are its own. They are not for a job that appends, gives new ids, or is told to
     * write by key whoever wrote the row before.
     */
    public boolean answersForItsRows() {
        return load == Load.MIGRATE ? !takesIds() : !keepsExtraRows();
    }

    /** Whether it may overwrite rows that Drover wrote from another source. */
    public boolean replacesOtherSources() {
        return load == Load.REPLACE || sync.allowOtherSource();
    }

    /** The columns of its key that come from the source. */
    public List<String> keyWithoutConstants() {
        return sync.key().stream()
                .filter(name -> mapping.columns().stream()
                        .noneMatch(rule -> rule.value() != null && rule.name().equalsIgnoreCase(name)))
                .toList();
    }

    public boolean takesIds() {
        return mapping.columns().stream().anyMatch(rule -> rule.newId() != null);
    }

    public TableSpec withMapping(Mapping value) {
        return new TableSpec(pattern, query, target, where, load, maxRejects, value, sync, allowed);
    }

    /** Whether its source is being written, and what a reading misses will follow as captured changes. */
    public boolean isLive() {
        return sync.cdc() != null;
    }

    public TableSpec withMaxRejects(int value) {
        return new TableSpec(pattern, query, target, where, load, value, mapping, sync, allowed);
    }

    public TableSpec withLoad(Load value) {
        return new TableSpec(pattern, query, target, where, value, maxRejects, mapping, sync, allowed);
    }

    public TableSpec withSync(SyncOptions value) {
        return new TableSpec(pattern, query, target, where, load, maxRejects, mapping, value, allowed);
    }

    public TableSpec withAllowed(Set<Restriction> value) {
        return new TableSpec(pattern, query, target, where, load, maxRejects, mapping, sync, value);
    }

    /** Its query and its condition, as far as it has them. */
    public List<String> sql() {
        return Stream.of(query, where).filter(Objects::nonNull).toList();
    }

    /** The same settings for exactly one table, and for those of its rows that meet another condition. */
    public TableSpec narrowedTo(TableName source, @Nullable String condition) {
        String exact = query != null ? pattern : TablePattern.exactly(source);
        return new TableSpec(exact, query, target, condition, load, maxRejects, mapping, sync, allowed);
    }
}
