package io.drover.service;

import io.drover.cdc.CdcStatus;
import io.drover.job.Job;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.state.JobRecord;
import io.drover.state.StatusMemos;
import io.drover.state.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job's status, as the databases have it.
 *
 * @param tables for a job from Kafka, one for each partition
 * @param inStepAt the last moment of the source that the whole target is known to hold
 * @param isEdited whether it has been told to take other tables or rows since then
 * @param failure why it is failing; empty if it is not
 * @param lastError the latest failure, though it may have recovered
 * @param consumers of a job that captures changes, as {@link CdcStatus} names them
 */
public record StoredJob(
        String name,
        List<Table> tables,
        @Nullable Instant inStepAt,
        boolean isEdited,
        String failure,
        String lastError,
        @Nullable Instant lastErrorAt,
        List<String> problems,
        Set<String> consumers,
        long escaped) {
    /**
     * One of its tables.
     *
     * @param id of its state; empty if it has none
     * @param state {@code done}, {@code failed} or {@code unfinished}
     */
    public record Table(
            String id,
            String source,
            String target,
            String state,
            long rows,
            long rejects,
            String problem,
            @Nullable Instant inStepAt) {}

    /** The job is null if only its name is known. */
    static StoredJob of(@Nullable Job job, JobRecord record, List<StatusSnapshot> homes) {
        JobRecord.Failure failure = record.failure();
        Instant failedAt = failure.lastAt();
        List<Table> tables = new ArrayList<>();
        Set<String> consumers = new HashSet<>();
        long escaped = 0;
        for (JobRecord.Table entry : record.tables()) {
            tables.add(tableOf(entry, find(homes, job, entry.target()), failedAt));
        }
        for (StatusSnapshot home : record.tables().isEmpty() ? homes : List.<StatusSnapshot>of()) {
            for (StatusSnapshot.Table table : home.writtenBy(record.job())) {
                String id = table.state().id();
                tables.add(tableOf(entryOf(table), Optional.of(table), null));
                Stream.ofNullable(home.captured().consumers().get(id)).forEach(consumers::add);
                escaped += home.captured().escaped().getOrDefault(id, 0L);
            }
        }
        // The tables can tell more than the record, as when a command has loaded them since.
        boolean isCdc = !consumers.isEmpty() || (job != null && job.mode() == Job.Mode.CDC);
        Instant ofTables = isCdc || (record.tables().isEmpty() && failedAt != null)
                ? null
                : earliest(tables.stream().map(Table::inStepAt));
        boolean isOver = isAfter(ofTables, failedAt);
        String cause = Stream.concat(
                        isOver ? Stream.empty() : Stream.of(failure.ofAttempt(), failure.ofRun()),
                        tables.stream()
                                .filter(table -> !isCdc && table.state().equals("failed"))
                                .map(table -> table.source() + ": " + table.problem()))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
        return new StoredJob(
                record.job(),
                tables,
                latest(record.inStepAt(), ofTables),
                job != null
                        && !record.selection().isEmpty()
                        && !Set.copyOf(record.selection()).containsAll(selectionOf(job)),
                cause,
                cause.isEmpty() ? failure.last() : cause,
                failedAt,
                record.problems(),
                consumers,
                escaped);
    }

    private static Table tableOf(
            JobRecord.Table entry, Optional<StatusSnapshot.Table> stored, @Nullable Instant failedAt) {
        Instant loadedAt = stored.flatMap(StatusSnapshot.Table::inStep)
                .filter(inStep -> inStep.specDigest().equals(entry.specDigest()))
                .filter(inStep -> inStep.isRecorded() || entry.inStepAt() == null)
                .map(StatusMemos.InStep::time)
                .orElse(null);
        boolean isRepaired = entry.hasFailed() && isAfter(loadedAt, failedAt);
        boolean isUnfinished =
                stored.map(it -> it.state().phase().isUnfinished()).orElse(entry.inStepAt() == null);
        return new Table(
                stored.map(it -> it.state().id()).orElse(""),
                entry.source(),
                entry.target(),
                entry.hasFailed() && !isRepaired ? "failed" : isUnfinished ? "unfinished" : "done",
                entry.rows(),
                stored.map(StatusSnapshot.Table::rejects).orElse(0L),
                isRepaired ? "" : entry.problem(),
                latest(entry.inStepAt(), loadedAt));
    }

    /** What stands in for the entry of a table that no record lists. */
    private static JobRecord.Table entryOf(StatusSnapshot.Table table) {
        return TableState.Partition.parse(table.name())
                .map(partition -> entryOf(partition.topic(), partition.table(), table))
                .orElseGet(() -> entryOf(table.name(), table.name(), table));
    }

    static JobRecord.Table entryOf(String source, String target, StatusSnapshot.Table table) {
        TableState state = table.state();
        return new JobRecord.Table(
                source,
                target,
                state.content().rows(),
                state.phase() == TableState.Phase.FAILED,
                state.load().message(),
                state.content().specDigest(),
                table.inStep()
                        .filter(it -> it.specDigest().equals(state.content().specDigest()))
                        .map(StatusMemos.InStep::time)
                        .orElse(null));
    }

    /** A migration's rule for names can give its table another name than the one in its report. */
    static Optional<StatusSnapshot.Table> find(List<StatusSnapshot> homes, @Nullable Job job, String target) {
        return homes.stream()
                .flatMap(home -> home.find(target).stream())
                .findFirst()
                .or(() -> job == null || job.mode() != Job.Mode.MIGRATE
                        ? Optional.empty()
                        : homes.stream()
                                .flatMap(home -> home.writtenBy(job.name()).stream())
                                .max(Comparator.comparing(
                                        table -> table.state().load().updatedAt())));
    }

    /** For each of a job's entries, a digest of what says which rows it takes, and where to. */
    static List<String> selectionOf(Job job) {
        return job.parts()
                .flatMap(part -> part.tables().stream()
                        .map(it -> Arrays.asList(
                                part.from().label(),
                                part.exclude(),
                                it.pattern(),
                                it.query(),
                                it.where(),
                                it.target())))
                .map(entry -> Names.digest(Json.write(entry), 8))
                .toList();
    }

    public long rejects() {
        return tables.stream().mapToLong(Table::rejects).sum();
    }

    /** The time in step of a job that captures changes, by what its source has on record as well. */
    public @Nullable Instant inStepAt(List<CdcStatus> captured) {
        return latest(
                inStepAt,
                earliest(captured.stream()
                        .filter(it -> it.consumer().isEmpty() || consumers.contains(it.consumer()))
                        .map(it -> it.syncedAt().isEmpty() ? null : Instant.parse(it.syncedAt()))));
    }

    /** Null if there is none, or if any is null. */
    static @Nullable Instant earliest(Stream<@Nullable Instant> times) {
        return times.map(time -> Objects.requireNonNullElse(time, Instant.MIN))
                .min(Instant::compareTo)
                .filter(time -> time.isAfter(Instant.MIN))
                .orElse(null);
    }

    static @Nullable Instant latest(@Nullable Instant one, @Nullable Instant other) {
        return one == null || isAfter(other, one) ? other : one;
    }

    /** False if either is null. */
    static boolean isAfter(@Nullable Instant time, @Nullable Instant limit) {
        return time != null && limit != null && time.isAfter(limit);
    }
}
