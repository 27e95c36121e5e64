package io.drover.cli;

import io.drover.cdc.Following;
import io.drover.job.CdcOptions;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.job.Project;
import io.drover.job.SyncOptions;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.model.ConfigException;
import io.drover.model.Restriction;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that describe a job. */
final class Ends {
    @Option(
            names = "--from",
            paramLabel = "DB",
            description = "The source: a JDBC URL, or a connection of drover.yaml.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "DB", description = "The target, likewise.")
    private @Nullable String to;

    @Option(names = "--tables", paramLabel = "a,b,sales.*", description = "The tables to take (default: all).")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "a,b,tmp_*", description = "The tables to leave out.")
    private List<String> exclude = new ArrayList<>();

    @Option(names = "--allow-filtered-rows", description = "Take the rows that row security lets the login see.")
    private boolean allowFilteredRows;

    boolean areGiven() {
        return from != null || to != null || !tables.isEmpty() || !exclude.isEmpty() || allowFilteredRows;
    }

    Job job(Project project, String name, boolean replace) {
        if (from == null || to == null) {
            throw new ConfigException(
                    "Give both --from and --to, each a JDBC URL or the name of a connection in drover.yaml.");
        }
        TableSpec.Load load = replace ? TableSpec.Load.REPLACE : TableSpec.Load.REPLACE_OWN;
        return new Job(
                name,
                Job.Mode.COPY,
                project.endpoint(from, "--from"),
                project.endpoint(to, "--to"),
                null,
                specs(load, SyncOptions.NONE),
                split(exclude));
    }

    /** Such a job may have no target, or come from Kafka. */
    Job captureJob(Project project, CdcOptions options) {
        if (from == null) {
            throw new ConfigException("Give --from: a JDBC URL, or the name of a connection in drover.yaml.");
        }
        boolean fromKafka = project.meansKafka(from);
        if (fromKafka && (to == null || options.kafka() == null)) {
            throw new ConfigException("With --from kafka, give the brokers by --kafka and the target by --to.");
        }
        return new Job(
                Following.JOB_OF_FLAGS,
                Job.Mode.CDC,
                fromKafka ? Endpoint.KAFKA : project.endpoint(from, "--from"),
                to == null ? Endpoint.NONE : project.endpoint(to, "--to"),
                null,
                specs(TableSpec.Load.REPLACE_OWN, SyncOptions.NONE.withCdc(options)),
                split(exclude));
    }

    private List<TableSpec> specs(TableSpec.Load load, SyncOptions sync) {
        List<String> patterns = tables.isEmpty() ? List.of(TableSpec.EVERY_TABLE) : split(tables);
        return patterns.stream()
                .map(pattern -> TableSpec.of(pattern, load)
                        .withSync(sync)
                        .withAllowed(allowFilteredRows ? Set.of(Restriction.FILTERED_ROWS) : Set.of()))
                .toList();
    }

    private static List<String> split(List<String> lists) {
        return lists.stream()
                .flatMap(list -> TablePattern.splitList(list).stream())
                .toList();
    }
}
