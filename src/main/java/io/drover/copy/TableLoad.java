package io.drover.copy;

import io.drover.apply.Breaker;
import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.dialect.Database;
import io.drover.model.DroverException;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.Tally;
import io.drover.plan.OwnSource;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import io.drover.state.TableSources;
import java.util.concurrent.atomic.AtomicBoolean;

/** One table during one attempt at a copy: its plan, its claim, and whether it is still going well. */
final class TableLoad {
    static final String COPIED_AGAIN =
            "The rows from before the interruption were not current, so all were copied again.";

    private final JobRun job;
    private final LoadPlan plan;
    private final Claim claim;
    private final TableReport report;
    private final Breaker breaker;
    private final LoadedRows rows = new LoadedRows(this);
    private final SourceReads reads;

    private volatile Stage stage = Stage.LOADING;

    enum Stage {
        /** It was published before an interruption, and stays if the source has not changed since. */
        ADOPTED,
        LOADING,
        LOADED,
        /** The publication is on record, so from here on only recovery may touch the staging table. */
        PUBLISHING,
        PUBLISHED
    }

    /** The flag is that of a {@link Breaker}. */
    TableLoad(JobRun job, LoadPlan plan, Claim claim, SourceReads reads, AtomicBoolean serverIsGone) {
        this.job = job;
        this.plan = plan;
        this.claim = claim;
        this.report = job.reportOf(plan.table());
        this.reads = reads;
        this.breaker = new Breaker(job, serverIsGone);
    }

    JobRun job() {
        return job;
    }

    SourceReads reads() {
        return reads;
    }

    Database source() {
        return job.source();
    }

    Database target() {
        return job.target();
    }

    /** As the target records it. */
    TableSources.Source recordedSource() {
        return OwnSource.of(job.job(), job.source(), job.target(), table());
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

    LoadedRows rows() {
        return rows;
    }

    Stage stage() {
        return stage;
    }

    void reach(Stage next) {
        stage = next;
    }

    Breaker breaker() {
        return breaker;
    }

    /** Whether it stopped for a cause that may pass, so that its checkpoints are worth keeping. */
    boolean isInterrupted() {
        return stage != Stage.PUBLISHED && breaker.isInterrupted();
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
