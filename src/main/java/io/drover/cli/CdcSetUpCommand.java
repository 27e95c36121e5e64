package io.drover.cli;

import io.drover.apply.JobReport;
import io.drover.apply.Preflight;
import io.drover.apply.TableReport;
import io.drover.capture.Alterations;
import io.drover.capture.Installer;
import io.drover.capture.PatientDdl;
import io.drover.capture.Uninstaller;
import io.drover.cdc.LostCaptures;
import io.drover.dialect.Database;
import io.drover.job.Durations;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.model.ConfigException;
import io.drover.model.Json;
import io.drover.model.Values;
import io.drover.service.Pipeline;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that change a source's triggers. Jobs that share a source are taken together, as they share those. */
abstract class CdcSetUpCommand extends CdcJobCommand {
    @Option(names = "--dry-run", description = "Print the SQL for a DBA, and run none.")
    private boolean dryRun;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            description = "How long to wait for a table's open transactions. Default: 30s.")
    private @Nullable String longestWait;

    abstract void alter(Pipeline pipeline, Alterations work, List<Job> jobs) throws SQLException;

    /** What was done to a table. */
    abstract String deed();

    /** Standard output has the script of a dry run, and nothing else. */
    @Override
    int run(Pipeline pipeline, List<Job> jobs) throws SQLException {
        if (dryRun && json) {
            throw new ConfigException("--dry-run prints a script, and no JSON: leave out one of the two flags.");
        }
        Duration lockWait = longestWait == null ? PatientDdl.USUAL_WAIT : Durations.parse(longestWait);
        Map<Endpoint, List<Job>> bySource = withTriggers(jobs).stream()
                .collect(Collectors.groupingBy(Job::from, LinkedHashMap::new, Collectors.toList()));
        List<JobReport> reports = new ArrayList<>();
        PrintWriter words = dryRun || json ? err() : out();
        for (List<Job> group : bySource.values()) {
            JobReport report = new JobReport(group.stream().map(Job::name).collect(Collectors.joining(", ")));
            Database source = pipeline.databases().get(group.get(0).from());
            if (dryRun) {
                printPreamble(source);
            }
            alter(
                    pipeline,
                    new Alterations(source, report, dryRun, lockWait, (dryRun ? out() : words)::println),
                    group);
            print(report, words);
            reports.add(report);
        }
        if (json) {
            out().println(Json.write(SummaryJson.ofAll(reports)));
        }
        return ExitStatus.of(reports);
    }

    private void printPreamble(Database source) {
        out().println(Values.printable("-- Run this in the database "
                + source.facts().database() + ", with " + source.facts().schema() + " as the default schema."));
        source.dialect()
                .ddl()
                .scriptPreamble()
                .forEach(statement -> out().println(source.dialect().capture().inScript(statement)));
    }

    private void print(JobReport report, PrintWriter words) {
        for (TableReport table : report.tables()) {
            if (!dryRun && table.problems().isEmpty()) {
                words.println(Values.printable(
                        table.source() + ": " + (table.outcome() == TableReport.Outcome.DONE ? deed() : "unchanged")));
            }
            table.notes().forEach(note -> words.println(Values.printable(table.source() + ": " + note)));
            table.problems().forEach(problem -> err().println(Values.printable(table.source() + ": " + problem)));
        }
        if (report.tables().isEmpty()) {
            words.println("No table needs a change.");
        }
        report.notes().forEach(note -> words.println(Values.printable(note)));
        report.failure().map(Values::printable).ifPresent(err()::println);
        report.problems().forEach(err()::println);
    }

    @Command(name = "install", description = "Create each table's shadow table and triggers. It can be run again.")
    static final class Install extends CdcSetUpCommand {
        @Option(names = "--adopt", description = "Take over hand-made cdc_ tables, and replace their triggers.")
        private boolean adopt;

        @Option(
                names = "--accept-risk",
                description =
                        "Install even if Drover cannot rule out that triggers make the application's writes fail.")
        private boolean acceptRisk;

        @Override
        void alter(Pipeline pipeline, Alterations work, List<Job> jobs) throws SQLException {
            Preflight.checkSources(List.of(work.source()), work.report());
            new Installer(work, acceptRisk).install(jobs, adopt);
        }

        @Override
        String deed() {
            return "installed";
        }
    }

    @Command(name = "uninstall", description = "Remove the triggers, the shadow tables and their state.")
    static final class Uninstall extends CdcSetUpCommand {
        @Option(
                names = "--consumer",
                paramLabel = "NAME",
                description = "Only forget this consumer, so that changes are no longer kept for it.")
        private @Nullable String consumer;

        @Override
        void alter(Pipeline pipeline, Alterations work, List<Job> jobs) throws SQLException {
            Endpoint state = pipeline.cdc().state();
            Uninstaller uninstaller = new Uninstaller(
                    work, state == null ? null : () -> pipeline.databases().get(state));
            if (consumer == null) {
                uninstaller.uninstall(jobs);
                if (!work.isDryRun()) {
                    recordUninstall(pipeline, jobs, work.report());
                }
            } else {
                uninstaller.forget(jobs, consumer);
            }
        }

        /** Flags name a source and not a job, so they speak for each of the folder's jobs that reads it. */
        private void recordUninstall(Pipeline pipeline, List<Job> jobs, JobReport report) throws SQLException {
            for (Job job : jobs) {
                List<Job> followers = new ArrayList<>(List.of(job));
                if (scope() == Pipeline.Scope.ONE_JOB) {
                    pipeline.project().jobs().stream()
                            .filter(it -> it.mode() == Job.Mode.CDC
                                    && it.from().url().equals(job.from().url()))
                            .forEach(followers::add);
                }
                for (Job follower : followers) {
                    new LostCaptures(pipeline.cdc(), follower).recordUninstall(job, report);
                }
            }
        }

        @Override
        String deed() {
            return consumer == null ? "removed" : "no longer kept for " + consumer;
        }
    }
}
