package io.drover.service;

import io.drover.apply.JobReport;
import io.drover.apply.TableReport;
import io.drover.cdc.CdcStatus;
import io.drover.job.Job;
import io.drover.model.Names;
import java.sql.SQLException;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.quartz.CronExpression;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells one job's status. A backlog is counted in the source, on another thread, and only if there may be one. */
final class JobGauge {
    private static final Logger LOG = LoggerFactory.getLogger(JobGauge.class);
    private static final Duration LONGEST_IDLE_PASS = Duration.ofSeconds(3);
    private static final int REST_PER_COUNT = 30;
    private static final Duration LONGEST_REST = Duration.ofSeconds(30);

    private static final int SAMPLES_PER_STORED_TIME = 15;

    private final Duration grace = Duration.ofSeconds(Long.getLong("drover.stale.seconds", 60));
    private final JobWork work;
    private final Chronicle chronicle;
    private final Pipeline pipeline;
    private final StatusStore store;
    private final Timers timers;

    private volatile List<CdcStatus> backlogs = List.of();
    private volatile List<JobReport> countedSessions = List.of();
    private volatile Instant nextCount = Instant.MIN;
    private long readBefore;
    private int samples;
    private @Nullable FollowerOutcome lastStored;

    JobGauge(JobWork work, Pipeline pipeline, Timers timers) {
        this.store = pipeline.status();
        this.timers = timers;
        this.work = work;
        this.chronicle = work.chronicle();
        this.pipeline = pipeline;
    }

    /** Called every few seconds, by one thread. */
    void sample() {
        Job job = work.job();
        long read = chronicle.total().read();
        Instant inStepAt = chronicle.inStepAt();
        boolean isIdle = work.isTaken()
                && read == readBefore
                && inStepAt != null
                && inStepAt.plus(LONGEST_IDLE_PASS).isAfter(Instant.now());
        readBefore = read;
        if (!job.from().isDatabase()) {
            backlogs = work.isTaken() ? chronicle.topicBacklogs() : List.of();
        } else if (job.mode() != Job.Mode.CDC || (isIdle && !mayHaveLostCapture())) {
            backlogs = List.of();
        } else if (nextCount.isBefore(Instant.now())) {
            nextCount = Instant.MAX;
            Background.thread("backlog of " + job.name()).execute(() -> count(job));
        }
        chronicle.addPoint(TableStatuses.longestLag(backlogs));
        storeFollowers(samples++ % SAMPLES_PER_STORED_TIME == 0 || !work.isBusy());
    }

    /** A follower leaves out a table that has lost its capture, and goes on with the others in a new session. */
    private boolean mayHaveLostCapture() {
        return !chronicle.reports().equals(countedSessions) || backlogs.stream().anyMatch(CdcStatus::isCaptureBroken);
    }

    void storeFollowers() {
        storeFollowers(true);
    }

    /** A failure or a recovery is stored at once. The time in step moves with each pass, so it waits until it is due. */
    private synchronized void storeFollowers(boolean isTimeDue) {
        Job job = work.job();
        FollowerOutcome now = new FollowerOutcome(
                job, chronicle.inStepAt(), chronicle.failure(), chronicle.lastError(), chronicle.lastErrorAt());
        boolean isNews = lastStored == null
                ? now.inStepAt() != null || now.lastErrorAt() != null
                : !now.equals(lastStored)
                        && (isTimeDue
                                || !now.failure().equals(lastStored.failure())
                                || !now.lastError().equals(lastStored.lastError()));
        if (job.mode() == Job.Mode.CDC
                && store.isOfService()
                && isNews
                && !StatusStore.isOfSecondProcess(now.failure())) {
            store.add(now);
            lastStored = now;
        }
    }

    private void count(Job job) {
        Instant began = Instant.now();
        try {
            Set<String> own = new HashSet<>(chronicle.consumers());
            own.addAll(store.statusOf(job).consumers());
            List<JobReport> sessions = chronicle.reports();
            // A consumer that is down must not delay the count of its backlog.
            List<CdcStatus> all = store.failureOf(job).isEmpty()
                    ? CdcStatus.of(pipeline.cdc(), job)
                    : CdcStatus.of(job, pipeline.databases().get(job.from()));
            backlogs = all.stream()
                    .filter(status -> own.isEmpty()
                            || own.contains(status.consumer())
                            || !status.problem().isEmpty())
                    .toList();
            countedSessions = sessions;
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Cannot count the backlog of job {}, so the last count stands", job.name(), e);
        } finally {
            Duration rest = Duration.between(began, Instant.now()).multipliedBy(REST_PER_COUNT);
            nextCount = Instant.now().plus(Collections.min(List.of(rest, LONGEST_REST)));
        }
    }

    JobStatus status() {
        Job job = work.job();
        boolean isCdc = job.mode() == Job.Mode.CDC;
        // In this order: a run is stored before it is listed, and listed before the job is idle.
        JobStatus.State state = stateOf(job);
        List<JobStatus.Run> runs = chronicle.runs();
        List<JobReport> reports = chronicle.reports();
        StoredJob stored = store.statusOf(job);
        Instant inStepAt =
                isCdc ? StoredJob.latest(chronicle.inStepAt(), stored.inStepAt(backlogs)) : stored.inStepAt();
        String failure =
                isCdc ? firstOf(followersFailure(stored), CdcStatus.captureFailure(backlogs)) : failureOfRuns(stored);
        boolean isOwnErrorLast =
                !StoredJob.isAfter(stored.lastErrorAt(), chronicle.lastErrorAt()) && chronicle.lastErrorAt() != null;
        boolean isHere = state != JobStatus.State.ELSEWHERE && !timers.isPaused(job.name());
        return new JobStatus(
                job.name(),
                Names.lower(job.mode().name()),
                job.from().label(),
                job.to().label(),
                Objects.requireNonNullElse(job.cron(), ""),
                state,
                isCdc
                        ? TableStatuses.ofFollowers(job, state, stored, chronicle, backlogs)
                        : TableStatuses.ofRuns(stored, reports),
                chronicle.total(),
                chronicle.rowsPerSecond(),
                firstOf(failure, isOwnErrorLast ? chronicle.lastError() : stored.lastError()),
                isOwnErrorLast ? chronicle.lastErrorAt() : stored.lastErrorAt(),
                String.join(" ", stored.problems()),
                isHere && !failure.isEmpty(),
                isHere && isStale(job, state, inStepAt),
                inStepAt,
                !isCdc && stored.isEdited(),
                Math.max(
                        stored.escaped(),
                        chronicle.tables().stream()
                                .mapToLong(TableReport::escaped)
                                .sum()),
                runs,
                chronicle.history());
    }

    /** The stored one, unless this process has one of those that are not stored. */
    private String failureOfRuns(StoredJob stored) {
        String own = chronicle.failure();
        boolean isKeptOut =
                StatusStore.isOfSecondProcess(own) && !StoredJob.isAfter(stored.inStepAt(), chronicle.lastErrorAt());
        return isKeptOut ? own : firstOf(chronicle.whyWithheld(), stored.failure());
    }

    /** A stored failure stands until the followers have shown how they fare. */
    private String followersFailure(StoredJob stored) {
        return firstOf(chronicle.failure(), chronicle.hasPassed() ? "" : stored.failure());
    }

    private static String firstOf(String text, String otherwise) {
        return text.isEmpty() ? otherwise : text;
    }

    /** It is paused only once its last batch is committed. */
    private JobStatus.State stateOf(Job job) {
        if (work.isBusy()) {
            return job.mode() == Job.Mode.CDC && chronicle.isOpen()
                    ? JobStatus.State.FOLLOWING
                    : JobStatus.State.RUNNING;
        } else if (timers.isPaused(job.name())) {
            return JobStatus.State.PAUSED;
        }
        return work.isTaken() || !timers.isShared() ? JobStatus.State.IDLE : JobStatus.State.ELSEWHERE;
    }

    /** A run or a first copy may take any time, as long as it moves. A job that has just been taken gets the grace. */
    private boolean isStale(Job job, JobStatus.State state, @Nullable Instant inStepAt) {
        Instant takenAt = chronicle.takenAt();
        if ((state == JobStatus.State.RUNNING && chronicle.rowsPerSecond() > 0) || !isOverdue(takenAt)) {
            return false;
        }
        Instant since = Objects.requireNonNullElse(inStepAt, takenAt);
        Optional<Instant> due = job.cron() == null
                ? Optional.of(since).filter(time -> job.mode() == Job.Mode.CDC)
                // The timer's first tick may have come during the run.
                : next(job.cron(), since).flatMap(first -> next(Objects.requireNonNull(job.cron()), first));
        return due.filter(this::isOverdue).isPresent();
    }

    private boolean isOverdue(Instant time) {
        return time.plus(grace).isBefore(Instant.now());
    }

    @SuppressWarnings("JavaUtilDate") // Quartz takes nothing else.
    private static Optional<Instant> next(String cron, Instant after) {
        try {
            return Optional.ofNullable(new CronExpression(cron).getNextValidTimeAfter(Date.from(after)))
                    .map(Date::toInstant);
        } catch (ParseException e) {
            throw new IllegalStateException("A job's cron was checked when it was read", e);
        }
    }
}
