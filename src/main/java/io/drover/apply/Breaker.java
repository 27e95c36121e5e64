package io.drover.apply;

import io.drover.dialect.Database;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Stops one table at its first failure, and lets the job's other tables go on. */
public final class Breaker {

    /** A step that may fail the table. */
    @FunctionalInterface
    public interface Step {
        void run() throws SQLException;
    }

    private final JobRun job;
    private final AtomicBoolean serverIsGone;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** The flag is shared by an attempt's tables: once no session can be had, none of them waits for one. */
    public Breaker(JobRun job, AtomicBoolean serverIsGone) {
        this.job = job;
        this.serverIsGone = serverIsGone;
    }

    public boolean isGoing() {
        if (job.report().isStopping() && failure.get() == null) {
            stop(new JobRun.Stopped());
        }
        return failure.get() == null && !serverIsGone.get();
    }

    /** Runs a step, unless the table has stopped. */
    public void attempt(Step step) {
        if (isGoing()) {
            try {
                step.run();
            } catch (SQLException | RuntimeException | OutOfMemoryError e) {
                stop(e);
            }
        }
    }

    /** The first cause is kept: later ones tend to follow from it. */
    public void stop(Throwable cause) {
        failure.compareAndSet(null, cause);
        if (Database.isUnreachable(cause) || cause instanceof EventSink.Unavailable) {
            serverIsGone.set(true);
        }
    }

    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure.get());
    }

    /** Whether it stopped for a cause that may pass. */
    public boolean isInterrupted() {
        return failure().map(job::isTransient).orElseGet(serverIsGone::get);
    }
}
