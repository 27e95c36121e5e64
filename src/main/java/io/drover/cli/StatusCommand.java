package io.drover.cli;

import io.drover.cdc.CdcStatus;
import io.drover.dialect.Failures;
import io.drover.job.Job;
import io.drover.model.DroverException;
import io.drover.model.Json;
import io.drover.model.Tally;
import io.drover.model.Values;
import io.drover.service.Pipeline;
import io.drover.service.StoredJob;
import io.drover.service.TargetStatus;
import io.drover.state.TableState;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description = "Show how each job and table stands, and when it was last in step. Exits 1 if one has failed.")
final class StatusCommand extends StateCommand {
    private static final Logger LOG = LoggerFactory.getLogger(StatusCommand.class);

    /** The statuses are those of its captured tables, if it has any. */
    private record JobLine(StoredJob job, boolean isPaused, List<CdcStatus> captured) {

        /** No follower may be running to store that capture has stopped. */
        String failure() {
            return job.failure().isEmpty() ? CdcStatus.captureFailure(captured) : job.failure();
        }

        /** A captured source knows its consumers' times better than they do. */
        @Nullable
        Instant inStepAt() {
            return job.consumers().isEmpty() ? job.inStepAt() : job.inStepAt(captured);
        }

        /** That of its runs so far. The state of its tables tells whether one is under way. */
        String state() {
            if (isPaused) {
                return "paused";
            } else if (!failure().isEmpty() || hasTable("failed")) {
                return "failed";
            }
            return hasTable("unfinished") ? "unfinished" : inStepAt() == null || job.isEdited() ? "waiting" : "ok";
        }

        private boolean hasTable(String state) {
            return job.tables().stream().anyMatch(table -> table.state().equals(state));
        }
    }

    @Override
    int show(List<TargetStatus> tables, Pipeline pipeline, List<Job> jobs) throws SQLException {
        List<StoredJob> stored = pipeline.status().read(jobs);
        Set<String> paused = jobs.isEmpty() ? Set.of() : pipeline.status().pausedAmong(jobs);
        List<JobLine> lines = new ArrayList<>();
        for (int i = 0; i < jobs.size(); i++) {
            StoredJob job = stored.get(i);
            lines.add(new JobLine(job, paused.contains(job.name()), captured(pipeline, jobs.get(i))));
        }
        if (json) {
            out().println(Json.write(Json.object(
                    "tables", tables.stream().map(StatusCommand::toJson).toList(),
                    "jobs", lines.stream().map(StatusCommand::toJson).toList())));
        } else {
            if (tables.isEmpty()) {
                out().println("Nothing has been copied yet.");
            } else {
                print(tables);
            }
            printJobs(lines);
        }
        boolean hasFailed = lines.stream().anyMatch(line -> !line.failure().isEmpty())
                || tables.stream().anyMatch(table -> table.state().phase() == TableState.Phase.FAILED);
        return hasFailed ? ExitStatus.FAILED : ExitStatus.DONE;
    }

    /** Empty if the source is down, so that what is stored can still be shown. */
    private static List<CdcStatus> captured(Pipeline pipeline, Job job) {
        try {
            return job.mode() == Job.Mode.CDC && job.from().isDatabase()
                    ? CdcStatus.of(pipeline.cdc(), job)
                    : List.of();
        } catch (SQLException | DroverException e) {
            LOG.warn(
                    "The triggers of job {} are not checked, and it may have been in step later than is shown: {}",
                    job.name(),
                    Failures.describe(e));
            return List.of();
        }
    }

    private void printJobs(List<JobLine> lines) {
        if (lines.isEmpty()) {
            return;
        }
        Grid grid = new Grid("llrll").row("Job", "State", "Rejects", "Last in step", "Last failure");
        for (JobLine line : lines) {
            StoredJob job = line.job();
            grid.row(
                    job.name(),
                    line.state(),
                    Summary.number(job.rejects()),
                    text(line.inStepAt()),
                    text(job.lastErrorAt()));
        }
        out().println();
        grid.lines().forEach(out()::println);
        for (JobLine line : lines) {
            StoredJob job = line.job();
            Stream.concat(Stream.of(line.failure()), job.problems().stream())
                    .filter(text -> !text.isEmpty())
                    .forEach(text -> out().println(Values.printable("Job " + job.name() + ": " + text)));
        }
    }

    private static String text(@Nullable Instant time) {
        return time == null ? "" : time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static Map<String, Object> toJson(JobLine line) {
        StoredJob job = line.job();
        return Json.object(
                "job", job.name(),
                "state", line.state(),
                "rejected", job.rejects(),
                "in_step", text(line.inStepAt()),
                "failure", line.failure(),
                "last_error", job.lastError(),
                "last_error_at", text(job.lastErrorAt()),
                "problems", job.problems());
    }

    private void print(List<TargetStatus> tables) {
        Grid grid = new Grid("lllrrrll")
                .row("Job", "Table", "State", "Read", "Written", "Rejected", "Updated", "Last in step");
        for (TargetStatus table : tables) {
            Tally tally = table.tally();
            grid.row(
                    table.state().job(),
                    table.table(),
                    table.condition(),
                    Summary.number(tally.read()),
                    Summary.number(tally.written()),
                    Summary.number(tally.rejected()),
                    table.state().load().updatedAt(),
                    text(table.inStepAt()));
        }
        grid.lines().forEach(out()::println);
        for (TargetStatus table : tables) {
            table.state()
                    .load()
                    .message()
                    .lines()
                    .forEach(line -> out().println(Values.printable(table.table() + ": " + line)));
        }
    }

    private static Map<String, Object> toJson(TargetStatus table) {
        Map<String, Object> object = Json.object(
                "connection", table.target().label(),
                "job", table.state().job(),
                "table", table.table(),
                "state", table.condition(),
                "updated", table.state().load().updatedAt(),
                "in_step", text(table.inStepAt()),
                "problems", table.state().load().message().lines().toList());
        object.putAll(SummaryJson.of(table.tally()));
        return object;
    }
}
