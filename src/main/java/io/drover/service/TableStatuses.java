package io.drover.service;

import io.drover.apply.JobReport;
import io.drover.apply.TableReport;
import io.drover.cdc.CdcStatus;
import io.drover.job.Job;
import io.drover.model.Names;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists a job's tables for its status, from what is stored and from what this process has seen. */
final class TableStatuses {
    private TableStatuses() {}

    /** The stored ones, and over them those of a run that is under way or was cut short. */
    static List<JobStatus.Table> ofRuns(StoredJob stored, List<JobReport> reports) {
        Map<List<String>, JobStatus.Table> tables = new LinkedHashMap<>();
        for (StoredJob.Table table : stored.tables()) {
            tables.put(
                    List.of(table.source(), table.target()),
                    new JobStatus.Table(
                            table.source(),
                            table.target(),
                            table.state(),
                            table.rows(),
                            table.rows(),
                            table.state().equals("done") ? 1 : 0,
                            0,
                            Duration.ZERO,
                            table.rejects(),
                            0,
                            table.problem()));
        }
        for (JobReport report : reports) {
            for (TableReport table : report.tables()) {
                // One that no record lists yet is known only by its target.
                JobStatus.Table known = Optional.ofNullable(tables.get(List.of(table.source(), table.target())))
                        .orElseGet(() -> tables.get(List.of(table.target(), table.target())));
                if (!StoredJob.isAfter(stored.inStepAt(), report.startedAt())
                        && (known == null || table.outcome() != TableReport.Outcome.SKIPPED)) {
                    tables.put(
                            List.of(known == null ? table.source() : known.source(), table.target()),
                            tableOfRun(table, report, known == null ? 0 : known.rejects()));
                }
            }
        }
        return List.copyOf(tables.values());
    }

    private static JobStatus.Table tableOfRun(TableReport table, JobReport report, long storedRejects) {
        boolean wasStopped = table.outcome() == TableReport.Outcome.FAILED
                && table.problems().isEmpty()
                && report.isStopping();
        return new JobStatus.Table(
                table.source(),
                table.target(),
                wasStopped ? "stopped" : Names.lower(table.outcome().name()),
                table.tally().read(),
                table.estimatedRows(),
                progressOf(table),
                0,
                Duration.ZERO,
                Math.max(storedRejects, table.tally().rejected()),
                table.escaped(),
                String.join(" ", table.problems()));
    }

    /** The estimate may be too low, so only a table that is done has all. */
    private static double progressOf(TableReport table) {
        return table.outcome() == TableReport.Outcome.DONE || table.outcome() == TableReport.Outcome.SKIPPED
                ? 1
                : Math.min(0.99, table.tally().read() / (double) Math.max(1, table.estimatedRows()));
    }

    /** One for each source table, whatever number of consumers it has. */
    static List<JobStatus.Table> ofFollowers(
            Job job, JobStatus.State state, StoredJob stored, Chronicle chronicle, List<CdcStatus> backlogs) {
        Map<String, List<TableReport>> reports =
                chronicle.tables().stream().collect(Collectors.groupingBy(TableReport::source));
        Map<String, List<CdcStatus>> counts = backlogs.stream().collect(Collectors.groupingBy(CdcStatus::table));
        boolean isOpen = chronicle.isOpen();
        // Only the target counts the rejects of a topic. It also stands in for a source that has not been asked.
        boolean isTopic = !job.from().isDatabase();
        Map<String, Long> waiting = stored.tables().stream()
                .filter(table -> isTopic || (reports.isEmpty() && counts.isEmpty()))
                .collect(Collectors.toMap(StoredJob.Table::source, StoredJob.Table::rejects, Long::sum));
        boolean isLive = isOpen && state == JobStatus.State.FOLLOWING;
        return Stream.of(reports, counts, waiting)
                .flatMap(tables -> tables.keySet().stream())
                .distinct()
                .sorted()
                .map(source -> followed(
                        source,
                        state,
                        isOpen,
                        reports.getOrDefault(source, List.of()),
                        counts.getOrDefault(source, List.of()),
                        waiting.getOrDefault(
                                source,
                                rejectsOf(
                                        reports.getOrDefault(source, List.of()),
                                        counts.getOrDefault(source, List.of()),
                                        isLive))))
                .toList();
    }

    /** A report counts the rejects that were there before it only once its follower is going. */
    private static long rejectsOf(List<TableReport> reports, List<CdcStatus> counts, boolean isLive) {
        return !reports.isEmpty() && (isLive || counts.isEmpty())
                ? reports.stream().mapToLong(table -> table.tally().rejected()).sum()
                : counts.stream().mapToLong(CdcStatus::rejects).sum();
    }

    private static JobStatus.Table followed(
            String source,
            JobStatus.State state,
            boolean isOpen,
            List<TableReport> reports,
            List<CdcStatus> counts,
            long rejects) {
        boolean hasFailed = reports.stream().anyMatch(table -> table.outcome() == TableReport.Outcome.FAILED)
                || counts.stream().anyMatch(it -> reports.isEmpty() ? it.hasFailed() : it.isCaptureBroken());
        boolean isCopied = isOpen || (reports.isEmpty() && counts.stream().allMatch(CdcStatus::isCopied));
        return new JobStatus.Table(
                source,
                joined(reports.stream().map(TableReport::target), ", "),
                hasFailed ? "failed" : Names.lower(state.name()),
                reports.stream().mapToLong(table -> table.tally().read()).max().orElse(0),
                reports.stream().mapToLong(TableReport::estimatedRows).max().orElse(0),
                isCopied && !hasFailed
                        ? 1
                        : reports.stream()
                                .mapToDouble(TableStatuses::progressOf)
                                .min()
                                .orElse(0),
                counts.stream().mapToLong(CdcStatus::backlog).max().orElse(0),
                longestLag(counts),
                rejects,
                reports.stream().mapToLong(TableReport::escaped).sum(),
                joined(
                        reports.isEmpty()
                                ? counts.stream().map(CdcStatus::problem)
                                : Stream.concat(
                                        reports.stream().flatMap(table -> table.problems().stream()),
                                        counts.stream()
                                                .filter(CdcStatus::isCaptureBroken)
                                                .map(CdcStatus::problem)),
                        " "));
    }

    private static String joined(Stream<String> texts, String between) {
        return texts.filter(text -> !text.isEmpty()).distinct().collect(Collectors.joining(between));
    }

    static Duration longestLag(List<CdcStatus> counts) {
        return counts.stream().map(CdcStatus::lag).max(Duration::compareTo).orElse(Duration.ZERO);
    }
}
