package io.drover.sync;

import io.drover.apply.Breaker;
import io.drover.dialect.Failures;
import io.drover.model.DroverException;
import io.drover.model.Reject;
import io.drover.table.Checkpoint;
import io.drover.table.Delivery;
import io.drover.table.Receipt;
import io.drover.table.RowShape;
import io.drover.table.Sink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The writes, or else the deletes, of one table, in rounds. A row that the server refuses may only be waiting for
 * another: for its parent, or for a unique value to come free. So it is tried again in the next round, and rejected
 * only when a round has brought nothing forward.
 */
final class Mending implements Iterator<Delivery>, AutoCloseable {
    private final TableSync table;
    private final List<TableSync> group;
    private final Recheck recheck;
    private final boolean deletes;
    private final Spill spill;
    private final List<Reject> refusals = new ArrayList<>();

    private Spill.Records waiting;
    private Iterator<List<Fingerprint>> suspects = Collections.emptyIterator();
    private @Nullable Sink sink;
    private @Nullable Cascades cascades;
    private int round;
    private long written;

    Mending(
            TableSync table,
            List<TableSync> group,
            Recheck recheck,
            boolean deletes,
            Spill.Records suspects,
            Spill spill) {
        this.table = table;
        this.group = group;
        this.recheck = recheck;
        this.deletes = deletes;
        this.waiting = suspects;
        this.spill = spill;
    }

    Breaker breaker() {
        return table.breaker();
    }

    boolean hasWaiting() {
        return waiting.count() > 0 && breaker().isGoing();
    }

    /** How many rows all its rounds have written. */
    long written() {
        return written;
    }

    /** Rejects the rows that the last round left: no more of them than it takes to fail the table. */
    void rejectTheWaiting() {
        table.reject(refusals);
    }

    Mending beginRound() {
        Pairing pairing = table.pairing();
        suspects = new Suspects(
                waiting,
                round++ > 0
                        || !pairing.source().isIndexed()
                        || !pairing.target().isIndexed());
        waiting = spill.newList();
        refusals.clear();
        cascades = null;
        return this;
    }

    @Override
    public boolean hasNext() {
        return suspects.hasNext() && breaker().isGoing();
    }

    @Override
    public Delivery next() {
        try {
            List<Difference> differences = deletes ? toDelete(suspects.next()) : recheck.toWrite(suspects.next());
            if (sink == null) {
                sink = new Sink(table.pairing().destination());
            }
            RowShape shape = deletes ? recheck.targetShape() : recheck.sourceShape();
            return Difference.delivery(
                    differences, shape, table.pairing().destination(), sink, checkpoint(differences));
        } catch (SQLException e) {
            throw new DroverException(Failures.sentence(e), e);
        }
    }

    /** The keys are judged once the round's writes are done, since those show which children cannot be mended. */
    private List<Difference> toDelete(List<Fingerprint> batch) throws SQLException {
        if (cascades == null) {
            cascades = new Cascades(table, group);
        }
        return cascades.harmless(
                recheck.toDelete(batch),
                (held, cause) ->
                        postpone(held, recheck.targetShape().reject(held.read().row(), "", cause)));
    }

    private void postpone(Difference difference, Reject reject) {
        waiting.add(recheck.suspect(difference).bytes());
        if (refusals.size() <= table.pairing().plan().spec().maxRejects()) {
            refusals.add(reject);
        }
    }

    private Checkpoint checkpoint(List<Difference> differences) {
        return new Checkpoint() {
            @Override
            public void record(Connection connection, Receipt receipt) throws SQLException {
                table.record(connection, Difference.written(differences, receipt));
            }

            @Override
            public void acknowledge(Receipt receipt) {
                receipt.rejects().forEach((position, reject) -> postpone(differences.get(position), reject));
                written += receipt.tally().written();
                Difference.count(
                        Difference.written(differences, receipt),
                        receipt.tally().skipped(),
                        table.report());
            }
        };
    }

    @Override
    public void close() {
        Sink used = sink;
        sink = null;
        if (used != null) {
            breaker().attempt(used::expectCommitted);
            used.close();
        }
    }

    @Override
    public String toString() {
        return (deletes ? "deletes from " : "writes to ")
                + table.pairing().plan().name();
    }
}
