package io.drover.cli;

import io.drover.apply.JobReport;
import io.drover.apply.TableReport;
import io.drover.cdc.Installer;
import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.model.Json;
import io.drover.model.Values;
import io.drover.service.Pipeline;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "install", description = "Create each table's shadow table and triggers. It can be run again.")
class CdcInstallCommand extends CdcJobCommand {
    @Option(names = "--dry-run", description = "Print the SQL for a DBA, and run none.")
    private boolean dryRun;

    @Option(names = "--adopt", description = "Take over hand-made cdc_ tables, and replace their triggers.")
    private boolean adopt;

    void work(Installer installer, Job job) throws SQLException {
        installer.install(job, adopt);
    }

    String outcome(TableReport table) {
        return table.outcome() == TableReport.Outcome.DONE ? "installed" : "unchanged";
    }

    /** Standard output has the script of a dry run, and nothing else. */
    @Override
    int run(Pipeline pipeline, List<Job> jobs) throws SQLException {
        List<JobReport> reports = new ArrayList<>();
        PrintWriter words = dryRun || json ? err() : out();
        for (Job job : withTriggers(jobs)) {
            JobReport report = new JobReport(job.name());
            Database source = pipeline.databases().get(job.from());
            if (dryRun) {
                source.dialect()
                        .ddl()
                        .scriptPreamble()
                        .forEach(statement ->
                                out().println(source.dialect().capture().inScript(statement)));
            }
            work(new Installer(source, report, dryRun, (dryRun ? out() : words)::println), job);
            print(report, words);
            reports.add(report);
        }
        if (json && !dryRun) {
            out().println(Json.write(
                    Map.of("jobs", reports.stream().map(Summary::toJson).toList())));
        }
        return ExitStatus.of(reports);
    }

    private void print(JobReport report, PrintWriter words) {
        for (TableReport table : report.tables()) {
            if (!dryRun && table.outcome() != TableReport.Outcome.FAILED) {
                words.println(Values.printable(table.source() + ": " + outcome(table)));
            }
            table.notes().forEach(note -> words.println(Values.printable(table.source() + ": " + note)));
            table.problems().forEach(problem -> err().println(Values.printable(table.source() + ": " + problem)));
        }
        report.problems().forEach(err()::println);
        if (report.tables().isEmpty()) {
            words.println("No such table is captured.");
        }
    }

    @Command(name = "uninstall", description = "Remove the triggers, the shadow tables and their state.")
    static final class Uninstall extends CdcInstallCommand {
        @Option(
                names = "--consumer",
                paramLabel = "NAME",
                description = "Only forget this consumer, so that changes are no longer kept for it.")
        private @Nullable String consumer;

        @Override
        void work(Installer installer, Job job) throws SQLException {
            installer.uninstall(job, consumer);
        }

        @Override
        String outcome(TableReport table) {
            return table.outcome() == TableReport.Outcome.DONE ? "removed" : "unchanged";
        }
    }
}
