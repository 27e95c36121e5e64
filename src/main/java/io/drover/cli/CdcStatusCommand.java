package io.drover.cli;

import io.drover.cdc.CdcStatus;
import io.drover.cdc.Reconciled;
import io.drover.job.Job;
import io.drover.model.Json;
import io.drover.model.Values;
import io.drover.service.Pipeline;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description =
                "Show each table's backlog, lag, rejects and escaped changes, for each consumer. Exits 1 if a table has failed.")
final class CdcStatusCommand extends CdcJobCommand {

    /** The second is null where the consumer's database is not at hand, or a comparison is not possible. */
    private record Line(CdcStatus status, @Nullable Reconciled reconciled) {}

    @Override
    int run(Pipeline pipeline, List<Job> jobs) throws SQLException {
        Map<List<Object>, Line> all = new LinkedHashMap<>();
        for (Job job : withTriggers(jobs)) {
            Map<List<String>, Reconciled> reconciled = Reconciled.of(pipeline.cdc(), job);
            for (CdcStatus status : CdcStatus.of(pipeline.cdc(), job)) {
                all.merge(
                        List.of(job.from(), status.table(), status.consumer()),
                        new Line(status, reconciled.get(List.of(status.table(), status.consumer()))),
                        (earlier, later) -> later.reconciled() == null ? earlier : later);
            }
        }
        if (json) {
            out().println(Json.write(Map.of(
                    "tables",
                    all.values().stream().map(CdcStatusCommand::toJson).toList())));
        } else {
            print(all.values());
        }
        return all.values().stream().anyMatch(line -> line.status().hasFailed()) ? ExitStatus.FAILED : ExitStatus.DONE;
    }

    private void print(Collection<Line> all) {
        Grid grid = new Grid("lllrrrlrl")
                .row("Table", "Consumer", "State", "Backlog", "Lag", "Rejects", "Synced", "Escaped", "Reconciled");
        for (Line line : all) {
            CdcStatus status = line.status();
            Reconciled reconciled = line.reconciled();
            grid.row(
                    status.table(),
                    status.consumer(),
                    status.state(),
                    Summary.number(status.backlog()),
                    Summary.seconds(status.lag()),
                    Summary.number(status.rejects()),
                    status.syncedAt(),
                    reconciled == null ? "" : Summary.number(reconciled.escaped()),
                    reconciled == null ? "" : reconciled.last());
        }
        grid.lines().forEach(out()::println);
        all.stream()
                .map(Line::status)
                .filter(status -> !status.problem().isEmpty())
                .map(status -> Values.printable(status.table() + ": " + status.problem()))
                .distinct()
                .forEach(out()::println);
    }

    private static Map<String, Object> toJson(Line line) {
        CdcStatus status = line.status();
        Reconciled reconciled = line.reconciled();
        Map<String, Object> json = Json.object(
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
        if (reconciled != null) {
            json.putAll(Json.object("escaped", reconciled.escaped(), "reconciled", reconciled.last()));
        }
        return json;
    }
}
