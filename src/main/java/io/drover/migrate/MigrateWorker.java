package io.drover.migrate;

import io.drover.apply.Breaker;
import io.drover.apply.TableReport;
import io.drover.dialect.Failures;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.model.Tally;
import io.drover.model.Utf8;
import io.drover.sync.Difference;
import io.drover.table.Checkpoint;
import io.drover.table.Delivery;
import io.drover.table.Destination;
import io.drover.table.Receipt;
import io.drover.table.Sink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One session's share of a migration: a delivery for each page, which commits its rows with their ids and its rejects. */
final class MigrateWorker implements Iterator<Delivery>, AutoCloseable {

    private final Intake intake;
    private final Layout layout;
    private final Judge judge;
    private final @Nullable MigrateLedger ledger;
    private final TableReport report;
    private final Breaker breaker;
    private @Nullable Sink sink;

    /** Rows that were inserted without their references, and so are new though they are then updated. */
    private long unlinked;

    /** A run that writes has a ledger. */
    MigrateWorker(Intake intake, Judge judge, @Nullable MigrateLedger ledger, TableReport report, Breaker breaker) {
        this.intake = intake;
        this.layout = intake.layout();
        this.judge = judge;
        this.ledger = ledger;
        this.report = report;
        this.breaker = breaker;
    }

    boolean writes() {
        return ledger != null;
    }

    @Override
    public boolean hasNext() {
        return breaker.isGoing() && intake.hasNext();
    }

    @Override
    public Delivery next() {
        try {
            Intake.Page page = intake.next(Integer.MAX_VALUE);
            List<Difference> differences = judge.differences(page);
            Destination destination = judge.pairing().destination();
            sink = sink != null ? sink : new Sink(destination);
            return Difference.delivery(differences, layout.shape, destination, sink, checkpoint(page, differences));
        } catch (SQLException e) {
            throw new DroverException(Failures.sentence(e), e);
        }
    }

    private Checkpoint checkpoint(Intake.Page page, List<Difference> differences) {
        int mostRejects = judge.pairing().plan().spec().maxRejects();
        return new Checkpoint() {
            @Override
            public void record(Connection connection, Receipt receipt) throws SQLException {
                page.rejects.addAll(receipt.rejects().values());
                // One past the limit is enough to show why the table failed.
                long kept = page.tier == Agenda.UNLINKED ? 0 : mostRejects + 1L;
                Objects.requireNonNull(ledger)
                        .record(
                                connection,
                                newEntries(page, Difference.written(differences, receipt)),
                                page.rejects.stream().limit(kept).toList());
            }

            @Override
            public void acknowledge(Receipt receipt) {
                if (page.tier == Agenda.UNLINKED) {
                    unlinked += receipt.tally().written();
                } else if (count(
                                        page,
                                        Difference.written(differences, receipt),
                                        receipt.tally().skipped())
                                .rejected()
                        > mostRejects) {
                    throw new DroverException("More than " + mostRejects
                            + " rows were rejected, so the migration stopped: see \"drover rejects list\","
                            + " then mend the cause or raise max_rejects.");
                }
            }
        };
    }

    /** For the rows that have got an id, and those that the target had without the map knowing. */
    private List<Map.Entry<Utf8, Long>> newEntries(Intake.Page page, List<Difference> written) {
        return layout.id < 0
                ? List.of()
                : Stream.concat(
                                written.stream().map(it -> it.read().row()).filter(row -> row[layout.stored] == null),
                                page.rows.stream().filter(row -> Boolean.FALSE.equals(row[layout.stored])))
                        .map(row -> Map.entry((Utf8) Objects.requireNonNull(row[layout.keyText]), (Long)
                                Objects.requireNonNull(row[layout.id])))
                        .toList();
    }

    private Tally count(Intake.Page page, List<Difference> written, long skippedByRoutes) {
        Difference.count(written, skippedByRoutes, report);
        long relinked = Math.min(
                unlinked,
                written.stream().filter(it -> it.flag() == Flag.CHANGED).count());
        unlinked -= relinked;
        report.flag(Flag.NEW, relinked);
        report.flag(Flag.CHANGED, -relinked);
        return report.add(new Tally(page.read, 0, page.rejects.size(), page.skipped, 0, 0));
    }

    /** Reports its share's differences instead of writing them. */
    void review() throws SQLException {
        report.markRejectsUnstored();
        while (hasNext()) {
            Intake.Page page = intake.next(Integer.MAX_VALUE);
            for (Difference difference : judge.differences(page)) {
                report.flag(difference.flag(), 1);
                report.sample(() -> new TableReport.Sample(
                        difference.flag().label(),
                        layout.showKey(difference.read().row()),
                        difference.detail().get()));
            }
            page.rejects.forEach(reject -> report.sample(() -> TableReport.Sample.of(reject)));
            count(page, List.of(), 0);
        }
    }

    @Override
    public void close() {
        Sink used = sink;
        if (used != null) {
            breaker.attempt(used::expectCommitted);
            used.close();
        }
    }

    @Override
    public String toString() {
        return "migration into " + judge.pairing().plan().name();
    }
}
