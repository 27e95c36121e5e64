package io.drover.copy;

import io.drover.model.Column;
import io.drover.model.RowDigest;
import io.drover.model.Table;
import io.drover.state.Claim;
import io.drover.state.RowDigests;
import io.drover.state.TableState;
import io.drover.table.ReadDigest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The digest of one load's rows. They are hashed as they are written, which costs no read. Where that cannot be all
 * that the table holds, as after a kill or with a trigger, the table is read back instead.
 */
final class LoadedRows {
    private final TableLoad load;
    private @Nullable RowDigest written;

    LoadedRows(TableLoad load) {
        this.load = load;
    }

    private List<Column> writtenColumns() {
        return load.table().writtenColumns(load.target().dialect());
    }

    private DigestColumns columns() {
        return DigestColumns.of(load.table().target(), writtenColumns());
    }

    /** For one sink. */
    BatchHasher newHasher() {
        List<Column> read = load.table().shape().columns();
        return new BatchHasher(
                new ReadDigest(read.size()),
                new RowHasher(columns(), load.table().target(), writtenColumns()),
                load.table().fields().stream()
                        .mapToInt(field -> field.source() == null ? -1 : read.indexOf(field.source()))
                        .toArray());
    }

    /** A batch that is not committed stops the load, so it does no harm that it has been added. */
    synchronized void add(RowDigest batch) {
        if (written == null) {
            written = batch;
        } else {
            written.add(batch);
        }
    }

    /** It lets go of the digest, as a job may have thousands of tables. */
    private synchronized RowDigest takeWritten() {
        RowDigest rows = written == null ? new RowDigest() : written;
        written = null;
        return rows;
    }

    /** Leaves what one shard has written for the shard that publishes. */
    void saveShard() throws SQLException {
        RowDigest rows = takeWritten();
        load.target().run(connection -> RowDigests.addShard(connection, load.claim(), rows));
    }

    /** Stores the digest of the complete staging table. A table that is kept can be read back when it is published. */
    void save() throws SQLException {
        try (Connection connection = load.target().session()) {
            RowDigest rows = asWritten(connection).orElse(null);
            if (rows == null && load.plan().strategy().renames()) {
                rows = readStaging(connection, columns());
            }
            RowDigests.keepOnlyContent(connection, load.claim());
            if (rows != null) {
                RowDigests.addLoad(connection, load.claim(), columns().toJson(), rows);
            }
        }
    }

    /** The digest of the rows as they were written, if that is known to be what the staging table holds. */
    private Optional<RowDigest> asWritten(Connection connection) throws SQLException {
        Claim claim = load.claim();
        RowDigest rows = takeWritten();
        if (RowDigests.isResumed(claim)) {
            if (claim.before().phase() != TableState.Phase.SHARED || !rows.isEmpty()) {
                return Optional.empty();
            }
            rows = RowDigests.ofShards(connection, claim);
        }
        return Optional.of(rows)
                .filter(it -> hasAllRows(it) && !WriteTracker.respells(load.table(), load.source(), load.target()));
    }

    /** Rows are withdrawn from a staging table for a repeated key or a missing parent. */
    private boolean hasAllRows(RowDigest rows) {
        return rows.rows() == load.report().tally().written();
    }

    private Optional<RowDigests.Stored> saved(Connection connection) throws SQLException {
        return Optional.of(RowDigests.ofLoad(connection, load.claim()))
                .filter(stored -> !stored.columns().isEmpty() && hasAllRows(stored.rows()));
    }

    /** In the transaction that has refilled the table. Any trigger of that transaction may have changed its rows. */
    void recordRefill(Connection connection, boolean triggersFired) throws SQLException {
        Table table = load.table().target();
        boolean addsValues = table.hasTriggers() || columns().missesGeneratedValues(table);
        if (triggersFired || addsValues || saved(connection).isEmpty()) {
            DigestColumns columns = addsValues ? DigestColumns.withUnwritten(table, writtenColumns()) : columns();
            RowDigest rows =
                    RowHasher.reading(columns, table, load.target()).digest(load.target(), connection, load.name());
            RowDigests.forgetUnpublished(connection, load.claim());
            RowDigests.addLoad(connection, load.claim(), columns.toJson(), rows);
        }
    }

    /** In the transaction that has appended the rows: they join the digest of those that were there. */
    void recordAppend(Connection connection) throws SQLException {
        Claim claim = load.claim();
        Optional<RowDigests.Stored> content = load.plan().origin() == TableState.Origin.USER
                ? Optional.empty()
                : RowDigests.ofContent(connection, claim.before());
        Optional<RowDigests.Stored> saved = saved(connection);
        RowDigests.forgetUnpublished(connection, claim);
        if (content.isPresent()) {
            String columns = content.get().columns();
            RowDigest rows = saved.isPresent() && saved.get().columns().equals(columns)
                    ? saved.get().rows()
                    : readStaging(connection, DigestColumns.parse(columns));
            RowDigests.addChange(connection, claim, content.get().load(), rows);
            RowDigests.compact(connection, claim, content.get().load());
        }
    }

    private RowDigest readStaging(Connection connection, DigestColumns columns) throws SQLException {
        return new RowHasher(columns, load.table().target(), writtenColumns())
                .digest(load.target(), connection, load.claim().staging());
    }
}
