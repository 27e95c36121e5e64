package io.drover.job;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One unit of work, whether flags, {@code drover.yaml} or rows of a config table described it.
 *
 * @param cron a Quartz expression, or null for a job that runs when it is new or changed
 * @param tables never empty. A table that two entries match follows the first, unless the later one names its own
 *     target: then it is copied twice.
 * @param exclude patterns as in {@link TableSpec#pattern}
 */
public record Job(
        String name,
        Mode mode,
        Endpoint from,
        Endpoint to,
        @Nullable String cron,
        List<TableSpec> tables,
        List<String> exclude) {

    public enum Mode {
        COPY,
        SYNC,
        INCREMENTAL,
        CDC
    }

    public Job {
        tables = List.copyOf(tables);
        exclude = List.copyOf(exclude);
    }

    public Job withTables(List<TableSpec> value) {
        return new Job(name, mode, from, to, cron, value, exclude);
    }

    public Job withCron(@Nullable String value) {
        return new Job(name, mode, from, to, value, tables, exclude);
    }

    /** All that it reads or writes. */
    public List<Endpoint> endpoints() {
        return List.of(from, to);
    }

    /** The job as {@code --replace} makes it. */
    public Job allowedToReplace() {
        return withTables(tables.stream()
                .map(table ->
                        table.load() == TableSpec.Load.REPLACE_OWN ? table.withLoad(TableSpec.Load.REPLACE) : table)
                .toList());
    }

    /** Whether this is the job of that name, or one of those that the rows of that {@code job_id} became. */
    public boolean answersTo(String given) {
        return name.matches("(?iu)" + Pattern.quote(given) + "(-\\p{XDigit}{8})?");
    }
}
