package io.drover.table;

import io.drover.model.Batch;
import io.drover.model.Change;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.Op;
import io.drover.model.Reject;
import io.drover.model.Tally;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way from a source to one commit, with the account of what became of each. It commits only when
 * every row was written, rejected or skipped, so no route can lose one.
 */
public final class Delivery {
    /** The Exchange property that holds the delivery of the batch in the body. */
    public static final String PROPERTY = "DroverDelivery";

    private final RowShape shape;
    private final List<@Nullable Object[]> rows;
    private final Mapper mapper;
    private final Sink sink;
    private final Checkpoint checkpoint;

    private final BitSet settled = new BitSet();
    private final BitSet skipped = new BitSet();
    private final Map<Integer, Reject> rejects = new TreeMap<>();
    private long truncated;
    private long emptied;

    public Delivery(RowShape shape, List<@Nullable Object[]> rows, Mapper mapper, Sink sink, Checkpoint checkpoint) {
        this.shape = shape;
        this.rows = rows;
        this.mapper = mapper;
        this.sink = sink;
        this.checkpoint = checkpoint;
    }

    public static Delivery of(Exchange exchange) {
        Delivery delivery = exchange.getProperty(PROPERTY, Delivery.class);
        if (delivery == null) {
            throw new DroverException("Route " + exchange.getFromRouteId() + " sent a table: endpoint something that"
                    + " no job read. These endpoints work only downstream of direct:apply.");
        }
        return delivery;
    }

    /** The rows as they were read. */
    public List<@Nullable Object[]> rows() {
        return rows;
    }

    public Destination destination() {
        return sink.destination();
    }

    /** Opens the transaction, and gives the rows in the target's terms. */
    public synchronized Batch begin() {
        sink.begin(this);
        return mapper.map(this);
    }

    public synchronized void reject(int position, String column, String cause) {
        settled.set(position);
        rejects.put(position, shape.reject(rows.get(position), column, cause));
    }

    /** Leaves a row out on purpose, before it has become a change. */
    public synchronized void skip(int position) {
        settled.set(position);
        skipped.set(position);
    }

    /** Counts values that a limit of the target engine changed. */
    public synchronized void countChanged(long truncatedValues, long emptiedValues) {
        truncated += truncatedValues;
        emptied += emptiedValues;
    }

    synchronized void write(Op op, Batch batch) throws SQLException {
        for (Change change : batch.changes()) {
            if (change.op() != op) {
                throw badRoute("sent table:" + Names.lower(op.name()) + " a row flagged " + change.op());
            }
        }
        settle(batch);
        sink.write(this, op, batch.changes());
    }

    synchronized void skip(Batch batch) {
        settle(batch);
        batch.changes().forEach(change -> skipped.set(change.position()));
    }

    private void settle(Batch batch) {
        for (Change change : batch.changes()) {
            if (settled.get(change.position())) {
                throw badRoute("sent a row to two table: endpoints");
            }
            settled.set(change.position());
        }
    }

    synchronized void commit() throws SQLException {
        int lost = rows.size() - settled.cardinality();
        if (lost > 0) {
            throw badRoute("neither wrote nor skipped " + lost + " of " + rows.size() + " rows");
        }
        int written = rows.size() - rejects.size() - skipped.cardinality();
        Tally tally = new Tally(rows.size(), written, rejects.size(), skipped.cardinality(), truncated, emptied);
        Receipt receipt =
                new Receipt(tally, rejects, position -> !skipped.get(position) && !rejects.containsKey(position));
        sink.commit(this, connection -> checkpoint.record(connection, receipt));
        checkpoint.acknowledge(receipt);
    }

    /** The failure to report when an edited route has mishandled these rows. */
    public DroverException badRoute(String fault) {
        return new DroverException("In a batch for " + destination().name() + ", the route \"apply\" " + fault
                + ", so the batch was not committed: it must send each row to one table: endpoint.");
    }

    @Override
    public String toString() {
        return rows.size() + " rows for " + destination().name();
    }
}
