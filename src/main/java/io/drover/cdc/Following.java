package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.capture.Audit;
import io.drover.capture.Chosen;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.model.DroverException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** A job's followers, each on a thread of its own. */
public final class Following {
    /** The name of every job that flags describe. */
    public static final String JOB_OF_FLAGS = "cdc";

    private final List<Pace> paces = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();

    /** Starts to follow: at each {@link #tick} if the job has a timer, and else all the time. */
    public Following(CdcContext context, Job job, Supplier<Watcher> watchers) {
        if (!job.from().isDatabase()) {
            follow(job, "topics", watchers.get(), new TopicJob(context, job)::follow);
            return;
        }
        for (Audience audience : Audience.of(context, job)) {
            follow(job, audience.label(), watchers.get(), new Follower(context, job, audience)::follow);
        }
    }

    private void follow(Job job, String name, Watcher watcher, BiConsumer<Pace, Watcher> follower) {
        Pace pace = new Pace(job.cron() != null, watcher::passBegins);
        paces.add(pace);
        threads.add(start(name, () -> follower.accept(pace, watcher)));
    }

    /** Gives each consumer all that is committed, side by side. It throws the first failure once all have ended. */
    public static void drain(CdcContext context, Job job, JobReport report) {
        if (!job.from().isDatabase()) {
            new TopicJob(context, job).drain(report);
            return;
        }
        drainEach(context, job, report);
        Purge.quietly(context.database(job.from()));
    }

    private static void drainEach(CdcContext context, Job job, JobReport report) {
        List<CompletableFuture<Void>> drains = Audience.of(context, job).stream()
                .map(audience -> CompletableFuture.runAsync(
                        () -> new Follower(context, job, audience).drain(report),
                        task -> start(audience.label(), task)))
                .toList();
        try {
            CompletableFuture.allOf(drains.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof DroverException failure
                    ? failure
                    : new DroverException(Failures.sentence(e), e);
        }
    }

    /** Throws if none of the job's tables has triggers, which waiting would not mend. */
    public static void expectInstalled(Job job, Database source) throws SQLException {
        JobReport report = new JobReport(job.name());
        new Audit(source, Chosen.of(job, source, report))
                .reportUncaptured(new JobRun(job, source, source, false, report));
    }

    /** The databases that keep the state and the rejects of a job of any mode. */
    public static List<Endpoint> homesOf(CdcContext context, Job job) {
        if (job.mode() == Job.Mode.STEPS) {
            return job.parts().map(Job::to).distinct().toList();
        }
        return job.mode() == Job.Mode.CDC && job.from().isDatabase()
                ? Audience.of(context, job).stream().map(Audience::home).toList()
                : List.of(job.to());
    }

    private static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, "cdc " + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public void tick() {
        paces.forEach(Pace::tick);
    }

    /** Asks each to end after its pass, and tells whether all have ended in that time. */
    public boolean stop(Duration patience) throws InterruptedException {
        paces.forEach(Pace::stop);
        long end = System.nanoTime() + patience.toNanos();
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, end - System.nanoTime());
        }
        return threads.stream().noneMatch(Thread::isAlive);
    }
}
