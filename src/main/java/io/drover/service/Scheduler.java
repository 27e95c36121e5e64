package io.drover.service;

import io.drover.dialect.Failures;
import io.drover.job.ConfigRows;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.job.Project;
import io.drover.model.DroverException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service's timetable: the jobs of {@code drover.yaml} and of the config table, as each now is. */
final class Scheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(22);

    /** One job's work, and the gauge on it. */
    record Entry(JobWork work, JobGauge gauge) {}

    private final Pipeline pipeline;
    private final Timers timers;
    private final Precedence precedence;
    private final Relay relay = new Relay();
    private final Chronicle.Listener listener;

    /** Also those that were removed and are still ending, so that a job that comes back does not run beside itself. */
    private final Map<String, Entry> all = new HashMap<>();

    private List<Job> written = List.of();
    private List<Job> rows = List.of();
    private @Nullable Project projectOfRows;
    private boolean isClosed;
    private volatile Map<String, Entry> listed = Map.of();
    private volatile CompletableFuture<Void> statusRead = CompletableFuture.completedFuture(null);
    private volatile List<String> badRows = List.of();
    private volatile Map<String, String> badTimers = Map.of();

    Scheduler(Pipeline pipeline, Timers timers, Chronicle.Listener listener) {
        this.pipeline = pipeline;
        this.timers = timers;
        this.precedence = new Precedence(pipeline.databases());
        this.listener = listener;
    }

    /** By name, in the order in which they are written. */
    Map<String, Entry> entries() {
        return listed;
    }

    /** Completes once the last edit's jobs have their stored status, or their databases have had time to give it. */
    CompletableFuture<Void> statusRead() {
        return statusRead;
    }

    List<Jobs.Problem> problems() {
        return Stream.concat(
                        badRows.stream().map(cause -> new Jobs.Problem("config table", 0, cause)),
                        Stream.concat(badTimers.values().stream(), timers.problem().stream())
                                .map(cause -> new Jobs.Problem("timers", 0, cause)))
                .toList();
    }

    /** The target says what has been done, so neither a restart nor a job that comes back overwrites anything. */
    synchronized void setWritten(List<Job> jobs) {
        written = jobs;
        update(true);
    }

    /**
     * A row that is enabled again, or changed, is an order to run it. No row is known to be at start-up, nor after an
     * edit of {@code drover.yaml}: a new password changes the job of every row.
     */
    synchronized void setRows(ConfigRows.Result result) {
        result.problems().stream().filter(problem -> !badRows.contains(problem)).forEach(LOG::warn);
        badRows = result.problems();
        rows = result.jobs();
        Project project = pipeline.project();
        update(!project.equals(projectOfRows));
        projectOfRows = project;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing in it can fail.
    private void update(boolean asksTarget) {
        if (isClosed) {
            return;
        }
        Map<String, Job> jobs = new LinkedHashMap<>();
        Stream.concat(written.stream(), rows.stream()).forEach(job -> jobs.putIfAbsent(job.name(), job));
        Map<String, Entry> before = listed;
        before.forEach((name, entry) -> {
            if (!jobs.containsKey(name)) {
                timers.remove(name);
                entry.work().release();
            }
        });
        if (!List.copyOf(jobs.values())
                .equals(before.values().stream()
                        .map(entry -> entry.work().job())
                        .toList())) {
            precedence.arrangeLater(List.copyOf(jobs.values()));
        }
        Turns turns = new Turns(precedence);
        Map<String, Entry> next = new LinkedHashMap<>();
        Map<String, String> faults = new HashMap<>(badTimers);
        faults.keySet().retainAll(jobs.keySet());
        List<Job> changed = new ArrayList<>();
        jobs.forEach((name, job) -> {
            Entry entry = all.computeIfAbsent(name, key -> entryFor(job));
            next.put(name, entry);
            if (!before.containsKey(name) || !job.equals(entry.work().job())) {
                entry.work().update(job, !before.containsKey(name), asksTarget, turns);
                changed.add(job);
                faults.remove(name);
                setTimer(job, entry.work()).ifPresent(cause -> faults.put(name, cause));
            }
        });
        listed = Collections.unmodifiableMap(next);
        relay.setJobs(next.values().stream().map(Entry::work).toList());
        badTimers = faults;
        // A job that has yet to learn whether it is paused should not lose its place in the order.
        statusRead = pipeline.status().load(changed);
        statusRead.thenRun(turns::open);
    }

    private Entry entryFor(Job job) {
        JobWork work = new JobWork(pipeline, precedence, relay, job, new Chronicle(job.name(), listener));
        return new Entry(work, new JobGauge(work, pipeline, timers));
    }

    /** Tells why it could not, which must not keep the other jobs from theirs. */
    private Optional<String> setTimer(Job job, JobWork work) {
        try {
            timers.set(job, work);
            return Optional.empty();
        } catch (DroverException e) {
            LOG.warn(Failures.sentence(e));
            return Optional.of(Failures.sentence(e));
        }
    }

    /** Forgets the jobs that are gone, and closes the pools that only they, or former versions, used. */
    synchronized void tidy() {
        all.entrySet()
                .removeIf(entry -> !listed.containsKey(entry.getKey())
                        && !entry.getValue().work().isBusy());
        Project project = pipeline.project();
        if (written.equals(project.jobs())
                && all.values().stream().noneMatch(entry -> entry.work().isEnding())) {
            Set<Endpoint> used = new HashSet<>(project.connections().values());
            all.values().stream()
                    .map(entry -> entry.work().job())
                    .flatMap(job -> job.endpoints().stream())
                    .forEach(used::add);
            pipeline.databases().retainOnly(used);
        }
    }

    /** Returns once the batches in flight are committed. */
    @Override
    public void close() {
        List<JobWork> works;
        synchronized (this) {
            isClosed = true;
            works = all.values().stream().map(Entry::work).toList();
        }
        works.forEach(JobWork::retire);
        long deadline = System.nanoTime() + LONGEST_STOP.toNanos();
        try {
            for (JobWork work : works) {
                work.awaitEnd(deadline);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        listed.values().forEach(entry -> entry.gauge().storeFollowers());
        timers.close();
    }
}
