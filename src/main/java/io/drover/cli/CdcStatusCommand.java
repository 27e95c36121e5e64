package io.drover.cli;

import io.drover.cdc.CdcStatus;
import io.drover.job.Job;
import io.drover.model.Json;
import io.drover.model.Values;
import io.drover.service.Pipeline;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Show each table's backlog, lag and rejects, for each consumer.")
final class CdcStatusCommand extends CdcJobCommand {

    @Override
    int run(Pipeline pipeline, List<Job> jobs) throws SQLException {
        Map<List<Object>, CdcStatus> all = new LinkedHashMap<>();
        for (Job job : withTriggers(jobs)) {
            CdcStatus.of(job, pipeline.databases().get(job.from()))
                    .forEach(status -> all.put(List.of(job.from(), status.table(), status.consumer()), status));
        }
        if (json) {
            out().println(Json.write(Map.of(
                    "tables",
                    all.values().stream().map(CdcStatusCommand::toJson).toList())));
        } else {
            print(all.values());
        }
        return ExitStatus.DONE;
    }

    private void print(Collection<CdcStatus> all) {
        Grid grid = new Grid("lllrrrl").row("Table", "Consumer", "State", "Backlog", "Lag", "Rejects", "Synced");
        for (CdcStatus status : all) {
            grid.row(
                    status.table(),
                    status.consumer(),
                    status.state(),
                    Summary.number(status.backlog()),
                    Summary.seconds(status.lag()),
                    Summary.number(status.rejects()),
                    status.syncedAt());
        }
        grid.lines().forEach(out()::println);
        all.stream()
                .filter(status -> !status.problem().isEmpty())
                .map(status -> Values.printable(status.table() + ": " + status.problem()))
                .distinct()
                .forEach(out()::println);
    }

    private static Map<String, Object> toJson(CdcStatus status) {
        return Json.object(
                "table",
                status.table(),
                "consumer",
                status.consumer(),
                "state",
                status.state(),
                "backlog",
                status.backlog(),
                "lag_seconds",
                status.lag().toMillis() / 1000.0,
                "rejected",
                status.rejects(),
                "synced",
                status.syncedAt(),
                "problems",
                status.problem().lines().toList());
    }
}
