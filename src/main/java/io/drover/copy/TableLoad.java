package io.drover.copy;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.dialect.Database;
import io.drover.model.DroverException;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.Tally;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One table during one attempt at a copy: its plan, its claim, and whether it is still going well. */
final class TableLoad {

    /** A step that may fail the table. */
    @FunctionalInterface
    interface Step {
        void run() throws SQLException;
    }

    private final JobRun job;
    private final LoadPlan plan;
    private final Claim claim;
    private final TableReport report;
    private final AtomicBoolean serverIsGone;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private volatile Stage stage = Stage.LOADING;

    enum Stage {
        LOADING,
        LOADED,
        /** The publication is on record, so from here on only recovery may touch the staging table. */
        PUBLISHING,
        PUBLISHED
    }

    /** The flag is shared by an attempt's tables: once no session can be had, none of them waits for one. */
    TableLoad(JobRun job, LoadPlan plan, Claim claim, TableReport report, AtomicBoolean serverIsGone) {
        this.job = job;
        this.plan = plan;
        this.claim = claim;
        this.report = report;
        this.serverIsGone = serverIsGone;
    }

    Database source() {
        return job.source();
    }

    Database target() {
        return job.target();
    }

    LoadPlan plan() {
        return plan;
    }

    TablePlan table() {
        return plan.table();
    }

    TableName name() {
        return plan.table().name();
    }

    Claim claim() {
        return claim;
    }

    TableReport report() {
        return report;
    }

    Table staging() {
        return plan.staging(target().dialect(), claim.staging());
    }

    Stage stage() {
        return stage;
    }

    void reach(Stage next) {
        stage = next;
    }

    boolean isGoing() {
        if (job.report().isStopping() && failure.get() == null) {
            stop(new JobRun.Stopped());
        }
        return failure.get() == null && !serverIsGone.get();
    }

    /** Runs a step, unless the table has stopped. A failure stops this table alone. */
    void attempt(Step step) {
        if (isGoing()) {
            try {
                step.run();
            } catch (SQLException | RuntimeException e) {
                stop(e);
            }
        }
    }

    /** The first cause is kept: later ones tend to follow from it. */
    void stop(Throwable cause) {
        failure.compareAndSet(null, cause);
        if (Database.isUnreachable(cause)) {
            serverIsGone.set(true);
        }
    }

    Optional<Throwable> failure() {
        return Optional.ofNullable(failure.get());
    }

    /** Whether it stopped for a cause that may pass, so that its checkpoints are worth keeping. */
    boolean isInterrupted() {
        return stage != Stage.PUBLISHED && failure().map(job::isTransient).orElseGet(serverIsGone::get);
    }

    /** Counts committed rows, and fails the table when too many of them were rejected. */
    void count(Tally more) {
        if (report.add(more).rejected() > table().spec().maxRejects()) {
            throw tooManyRejects();
        }
    }

    DroverException tooManyRejects() {
        return new DroverException(
                "More than " + table().spec().maxRejects() + " rows were rejected, so the table was left as"
                        + " it was: see \"drover rejects list\", then mend the cause or raise max_rejects.");
    }

    @Override
    public String toString() {
        return "load of " + name();
    }
}
