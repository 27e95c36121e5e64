package io.drover.service;

import io.drover.apply.JobReport;
import io.drover.cdc.Following;
import io.drover.dialect.Failures;
import io.drover.job.ConfigRows;
import io.drover.job.Job;
import io.drover.job.TableSpec;
import io.drover.model.ConfigException;
import io.drover.model.Names;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The service's timetable. It runs what is new or changed once, and each job with a {@code cron} on a quartz route
 * of its own. A job never runs beside itself. One that captures changes keeps running, and its timer only wakes it.
 */
public final class Scheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final long FIRST_PAUSE_SECONDS = 2;
    private static final long LONGEST_PAUSE_SECONDS = 60;

    private final Pipeline pipeline;
    private final Precedence precedence;
    private final Consumer<JobReport> onReport;
    private final Map<String, Job> known = new ConcurrentHashMap<>();
    private final Map<String, Semaphore> turns = new ConcurrentHashMap<>();
    private final Map<String, Following> followed = new ConcurrentHashMap<>();
    private final ScheduledExecutorService firstRuns;

    private Set<String> reportedProblems = Set.of();
    private boolean hasReadConfigTable;

    public Scheduler(Pipeline pipeline, Consumer<JobReport> onReport) {
        this.pipeline = pipeline;
        this.precedence = new Precedence(pipeline.databases());
        this.onReport = onReport;
        // One at a time, so that jobs first run in the order in which they are written.
        this.firstRuns =
                pipeline.context().getExecutorServiceManager().newSingleThreadScheduledExecutor(this, "first-run");
    }

    /** Returns once the timetable stands. A config table that cannot be read yet is left to its timer. */
    public void start() throws Exception {
        pipeline.context().addRoutes(new RouteBuilder() {
            @Override
            public void configure() {
                from("direct:schedule")
                        .routeId("schedule")
                        .process(exchange -> update(exchange.getMessage().getBody(ConfigRows.Result.class)));
            }
        });
        start(pipeline.project().jobs());
        if (pipeline.project().configTable() != null) {
            pipeline.request("direct:config-table-poll", "");
        }
    }

    /** Runs these jobs alone. */
    public void start(List<Job> jobs) throws Exception {
        for (Job job : precedence.arrange(jobs)) {
            adopt(job, true);
        }
    }

    private synchronized void update(ConfigRows.Result rows) throws Exception {
        rows.problems().stream()
                .filter(problem -> !reportedProblems.contains(problem))
                .forEach(LOG::warn);
        reportedProblems = Set.copyOf(rows.problems());
        Set<String> gone = new HashSet<>(known.keySet());
        pipeline.project().jobs().forEach(job -> gone.remove(job.name()));
        if (!rows.jobs().stream().allMatch(known::containsValue) || rows.jobs().size() != gone.size()) {
            precedence.arrange(Stream.concat(pipeline.project().jobs().stream(), rows.jobs().stream())
                    .toList());
        }
        for (Job job : rows.jobs()) {
            gone.remove(job.name());
            adopt(job, !hasReadConfigTable);
        }
        for (String name : gone) {
            removeTimer(name);
            known.remove(name);
            stopFollowing(name);
        }
        hasReadConfigTable = true;
    }

    /** At start-up all is new to this process, so the target says what has been done: a restart overwrites nothing. */
    private synchronized void adopt(Job job, boolean atStartUp) throws Exception {
        Job before = known.put(job.name(), job);
        if (before == null || !Objects.equals(before.cron(), job.cron())) {
            removeTimer(job.name());
            addTimer(job);
        }
        if (!job.equals(before)) {
            stopFollowing(job.name());
        }
        if (job.mode() == Job.Mode.CDC) {
            followed.computeIfAbsent(job.name(), name -> new Following(pipeline.cdc(), pipeline.routed(job), onReport));
            return;
        }
        boolean sameEnds = before != null
                && before.from().equals(job.from())
                && before.to().equals(job.to());
        List<TableSpec> done = before != null && sameEnds ? before.tables() : List.of();
        List<TableSpec> fresh =
                job.tables().stream().filter(table -> !done.contains(table)).toList();
        if (!fresh.isEmpty()) {
            precedence.owe(job);
            firstRuns.execute(() -> runOnce(job.name(), fresh, atStartUp, FIRST_PAUSE_SECONDS));
        }
    }

    /** A job that fails as a whole, as when a database is down, is still owed its run and is tried after the pause. */
    @SuppressWarnings("FutureReturnValueIgnored") // A run's outcome is in its report.
    private void runOnce(String name, List<TableSpec> tables, boolean onlyIfChanged, long pause) {
        Semaphore turn = turns.computeIfAbsent(name, key -> new Semaphore(1));
        turn.acquireUninterruptibly();
        try {
            // A row may have been disabled while it waited.
            Job job = known.get(name);
            List<TableSpec> wanted = job == null
                    ? List.of()
                    : tables.stream().filter(job.tables()::contains).toList();
            if (job != null
                    && !wanted.isEmpty()
                    && run(job.withTables(wanted), onlyIfChanged).failure().isPresent()) {
                long nextPause = Math.min(2 * pause, LONGEST_PAUSE_SECONDS);
                firstRuns.schedule(() -> runOnce(name, wanted, true, nextPause), pause, TimeUnit.SECONDS);
            }
        } finally {
            turn.release();
        }
    }

    private void runOnTimer(String name) {
        Job job = known.get(name);
        Semaphore turn = turns.computeIfAbsent(name, key -> new Semaphore(1));
        if (job != null && job.mode() == Job.Mode.CDC) {
            Optional.ofNullable(followed.get(name)).ifPresent(Following::tick);
        } else if (job != null && turn.tryAcquire()) {
            try {
                run(job, false);
            } finally {
                turn.release();
            }
        }
    }

    private JobReport run(Job job, boolean onlyIfChanged) {
        JobReport report = new JobReport(job.name());
        try {
            precedence.run(job, report, () -> pipeline.run(job, onlyIfChanged, report));
        } catch (ConfigException e) {
            report.fail(Failures.sentence(e));
        }
        onReport.accept(report);
        return report;
    }

    private void addTimer(Job job) throws Exception {
        if (job.cron() == null) {
            return;
        }
        String id = timerId(job.name());
        // Not RAW(): a timer that fires before its route has started finds its endpoint by a URI that must read back.
        String cron = URLEncoder.encode(job.cron(), StandardCharsets.UTF_8);
        pipeline.context().addRoutes(new RouteBuilder() {
            @Override
            public void configure() {
                // The run leaves the timer's thread, so that removing the timer never waits for it or cuts it short.
                from("quartz:jobs/" + id + "?cron=" + cron)
                        .routeId(id)
                        .routeDescription("Timer of job " + job.name())
                        .process(exchange -> new Thread(() -> runOnTimer(job.name()), id).start());
            }
        });
    }

    private void stopFollowing(String name) {
        Optional.ofNullable(followed.remove(name)).ifPresent(Following::close);
    }

    @Override
    public void close() {
        List.copyOf(followed.keySet()).forEach(this::stopFollowing);
    }

    private void removeTimer(String name) throws Exception {
        String id = timerId(name);
        if (pipeline.context().getRoute(id) != null) {
            pipeline.context().getRouteController().stopRoute(id);
            pipeline.context().removeRoute(id);
        }
    }

    /** A job's name is the user's text, which has no place in a URI. */
    private static String timerId(String job) {
        return "timer-" + Names.digest(job, 12);
    }
}
