package io.drover.sync;

import io.drover.apply.Counters;
import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.copy.WriteTracker;
import io.drover.dialect.Database;
import io.drover.model.Column;
import io.drover.model.Op;
import io.drover.model.Reject;
import io.drover.model.StoredValues;
import io.drover.model.Tally;
import io.drover.plan.Planner;
import io.drover.state.Claim;
import io.drover.state.Outbox;
import io.drover.state.Ranges;
import io.drover.state.Rejects;
import io.drover.state.TableState;
import io.drover.table.Sink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a sync keeps in the target's state tables for one table that it has claimed. */
final class SyncLedger {
    private final Claim claim;
    private final Pairing pairing;
    private final Database target;
    private final TableReport report;
    private final OtherSources others;
    private final Outbox outbox;
    private final WriteTracker tracker;
    private final @Nullable String fanOut;

    private volatile boolean hasInserted;

    SyncLedger(Claim claim, Pairing pairing, JobRun job) {
        this.claim = claim;
        this.pairing = pairing;
        this.target = pairing.target().database();
        this.report = job.reportOf(pairing.plan());
        this.others = new OtherSources(job, pairing.plan());
        this.outbox = new Outbox(claim);
        this.tracker = new WriteTracker(pairing.plan(), pairing.source().database(), claim);
        this.fanOut = pairing.plan().spec().sync().fanOut();
    }

    void begin(Connection connection) throws SQLException {
        Database source = pairing.source().database();
        claim.beginSync(
                connection,
                Planner.sourceLabel(source, pairing.plan().source().name()),
                pairing.plan().specDigest(source));
    }

    /** Between the comparison and the first write. */
    void checkOtherSources(long changes, long deletes) throws SQLException {
        others.forgetReplaced();
        others.expectNoOverlap(changes, deletes);
        others.expectRelatedRows(pairing.target(), changes, deletes);
    }

    /** The rejects of the last run that was completed, if that was of the same job. */
    List<Reject> earlierRejects() throws SQLException {
        List<Reject> rejects = new ArrayList<>();
        target.run(connection -> {
            for (Rejects.Entry entry : Rejects.list(connection, claim.before())) {
                rejects.add(Rejects.read(connection, claim, entry));
            }
        });
        return rejects;
    }

    Sink newSink() throws SQLException {
        return tracker.sink(pairing.destination());
    }

    /** In the transaction that writes these rows. */
    void record(Connection connection, List<Difference> written) throws SQLException {
        claim.countRows(connection, Difference.growth(written, pairing.destination()));
        List<Column> columns = pairing.destination().table().columns();
        for (Difference difference : written) {
            if (difference.change().op() == Op.INSERT) {
                hasInserted = true;
            }
            if (fanOut != null) {
                outbox.add(
                        connection,
                        difference.flag(),
                        StoredValues.write(columns, difference.change().values()));
            }
        }
    }

    void advanceCounters() throws SQLException {
        // A run that was killed may have inserted rows without getting this far.
        if (hasInserted || !claim.before().phase().isAtRest()) {
            target.run(connection -> new Counters(target, pairing.plan(), report)
                    .advance(connection, pairing.plan().name()));
        }
    }

    void complete(Connection connection, Search search, List<Reject> rejects, Tally tally) throws SQLException {
        Rejects.add(connection, claim, rejects);
        new Ranges(claim).correct(connection, tally);
        search.remember(connection, claim);
        claim.recordSync(connection, pairing.plan().spec().sync().history() != null);
        others.recordOwn(connection);
    }

    Optional<FanOut> fanOut() {
        return Optional.ofNullable(fanOut).map(uri -> new FanOut(outbox, pairing.destination(), uri));
    }

    void end(Connection connection) throws SQLException {
        claim.end(connection, TableState.Phase.DONE);
    }

    void fail(String cause, List<Reject> rejects) throws SQLException {
        target.transaction(connection -> {
            claim.fail(connection, cause);
            Rejects.add(connection, claim, rejects);
        });
    }
}
