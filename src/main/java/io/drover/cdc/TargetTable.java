package io.drover.cdc;

import io.drover.capture.CaptureKey;
import io.drover.copy.WriteTracker;
import io.drover.dialect.Database;
import io.drover.model.Column;
import io.drover.model.ForeignKey;
import io.drover.model.Reject;
import io.drover.model.StoredValues;
import io.drover.model.Values;
import io.drover.state.Memos;
import io.drover.sync.Difference;
import io.drover.sync.Identity;
import io.drover.sync.Pairing;
import io.drover.sync.Spill;
import io.drover.table.Destination;
import io.drover.table.Referrers;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A feed's table in a database, and the keys that are waiting to be written to it. */
final class TargetTable {
    private static final int MOST_KEPT_REFUSALS = 10_000;
    private static final long MOST_KEPT_BYTES = 32 << 20;

    /** A change that the server would not take, or that was held back. */
    record Refusal(Key key, Difference difference, String column, String cause) {}

    private record Verdict(Key key, String column, String cause) {}

    final Feed feed;
    final Pairing pairing;
    final Referrers referrers;
    final WriteTracker tracker;
    final CapturedDeletes deletes;

    private final List<Refusal> refusals = new ArrayList<>();
    private final Map<Identity, Verdict> retriedInVain = new HashMap<>();
    private final boolean needsNoLook;
    private final List<ForeignKey> dragging;
    private final List<Wake> wakes = new ArrayList<>();
    private long refusedBytes;
    private boolean isInPass;
    private Replay.@Nullable Progress begun;
    private Spill spill = new Spill();
    private Spill.Records waiting = spill.newList();

    /** The keys are those that point at the table. */
    TargetTable(Feed feed, Pairing pairing, List<ForeignKey> arriving, CapturedDeletes deletes) {
        this.deletes = deletes;
        this.feed = feed;
        this.pairing = pairing;
        this.tracker = new WriteTracker(pairing.plan(), pairing.source().database(), feed.claim);
        // A server refuses by itself what a table's own key forbids, and then takes whole chains at once.
        this.referrers = new Referrers(
                pairing.destination(),
                pairing.removesRows()
                        ? arriving.stream()
                                .filter(key -> !key.child().equals(key.parent())
                                        || key.onDelete() != ForeignKey.Action.NO_ACTION)
                                .toList()
                        : List.of());
        this.dragging = arriving.stream()
                .filter(key -> Wake.follows(key, pairing.destination()))
                .toList();
        this.needsNoLook = !pairing.plan().spec().mapping().edits()
                && isUniqueAtSource()
                && hasIndependentRows()
                && !compares()
                && pairing.needsNoLook();
    }

    /** If two of the source's rows can have one key at the target, an upsert would let one of them win unseen. */
    private boolean isUniqueAtSource() {
        List<String> key = feed.keys.columns().stream().map(Column::name).toList();
        return !feed.keys.merges()
                && CaptureKey.uniqueWithin(feed.table().table(), key).isPresent();
    }

    /** Learns which tables of its lane its updates can cascade to. */
    void meet(List<TargetTable> lane) {
        for (ForeignKey link : dragging) {
            lane.stream()
                    .filter(table -> table.destination().name().equals(link.child()))
                    .forEach(child -> wakes.add(new Wake(destination(), link, child)));
        }
    }

    /** Deletes are held by the keys that the target had at the session's start. Only a table with rejects costs a query. */
    boolean mayWaitForDroppedKey() throws SQLException {
        Database target = destination().database();
        return feed.rejects.size() > 0
                && !referrers.keys().isEmpty()
                && !target.dialect()
                        .catalog()
                        .references(target::query, List.of(destination().name()))
                        .containsAll(referrers.keys());
    }

    /** Before these are written. */
    void announce(List<Difference> differences) throws SQLException {
        for (Wake wake : wakes) {
            destination().database().run(connection -> wake.note(connection, differences));
        }
    }

    Destination destination() {
        return pairing.destination();
    }

    /** Whether no row's write depends on another's, so that they may be written in any order, side by side. */
    boolean hasIndependentRows() {
        return !feed.keys.repeats() && pairing.hasIndependentRows();
    }

    /** Writing a row as it is would add a version, fire the table's own triggers, or hide that it has a {@link Wake}. */
    boolean compares() {
        return destination().keying().versions() != null
                || !dragging.isEmpty()
                || !pairing.plan().target().extras().isEmpty();
    }

    boolean needsNoLook() {
        return needsNoLook;
    }

    /** Looks for a span whose steps an earlier process has begun to write. */
    void findReplay() throws SQLException {
        if (feed.table().versionsEachStep()) {
            feed.table().expectNoCondition();
            begun = Memos.read(
                            destination().database(),
                            feed.claim.before(),
                            Replay.MEMO,
                            feed.table().registration().token())
                    .map(Replay.Progress::parse)
                    .filter(progress ->
                            progress.span().from().equals(feed.entry().position()))
                    .orElse(null);
        }
    }

    /** Begins a pass. A backlog is cut short only where no row can be waiting for one beyond the cut. */
    ShadowTable.Span advance(boolean isAlone) throws SQLException {
        return begun != null ? feed.resume(begun.span().to()) : feed.advance(isAlone && hasIndependentRows());
    }

    Replay.Progress takeProgress(ShadowTable.Span span) {
        Replay.Progress progress = Objects.requireNonNullElse(begun, new Replay.Progress(span, 0));
        begun = null;
        return progress;
    }

    /** The key by which a reject of a copy or a comparison is tried again. */
    Optional<Key> keyOf(Reject reject) {
        List<Column> key = destination().keying().key();
        boolean isTargets = (reject.form() == Reject.Form.TARGET_KEY || reject.form() == Reject.Form.TARGET_ROW)
                && StoredValues.columnsIn(key, reject.data()).size() == key.size();
        return isTargets
                ? pairing.sourceKeyOf(pairing.rowOfKey(StoredValues.read(key, reject.data())))
                        .map(values -> feed.keys.key(values.toArray(), Key.RETRIED))
                : feed.rejects.sourceKeyOf(reject);
    }

    synchronized void joinPass() {
        isInPass = true;
    }

    synchronized boolean isInPass() {
        return isInPass;
    }

    synchronized long waitingCount() {
        return feed.breaker.isGoing() ? waiting.count() : 0;
    }

    synchronized void postpone(Key key) {
        feed.keys.store(key, waiting);
    }

    synchronized void refuse(Refusal refusal) {
        postpone(refusal.key());
        if (refusals.size() < MOST_KEPT_REFUSALS && refusedBytes < MOST_KEPT_BYTES) {
            refusals.add(refusal);
            refusedBytes += Values.sizeOf(refusal.difference().change().values());
        }
        if (refusal.key().operation == Key.RETRIED
                && retriedInVain.size() <= feed.table().chosen().spec().maxRejects()) {
            retriedInVain.put(refusal.key().identity, new Verdict(refusal.key(), refusal.column(), refusal.cause()));
        }
    }

    /** Begins another round with the keys that are waiting. */
    synchronized Slices takeWaiting() {
        Slices slices = Slices.of(feed.keys, waiting);
        waiting = spill.newList();
        forgetRefusals();
        return slices;
    }

    private void forgetRefusals() {
        refusals.clear();
        retriedInVain.clear();
        refusedBytes = 0;
    }

    /** Some or all of this round's. */
    synchronized List<Refusal> refusals() {
        return List.copyOf(refusals);
    }

    synchronized boolean hasRetriedInVain() {
        return !retriedInVain.isEmpty();
    }

    /**
     * A row is read as it is now, so it may need a change that the next pass will bring. It is carried over once, and
     * rejected if that pass refuses it too, though it has not changed again.
     */
    synchronized void endPass() {
        retriedInVain.values().forEach(it -> feed.rejects.add(feed.keys.rowOf(it.key()), it.column(), it.cause()));
        Spill next = new Spill();
        Spill.Records carried = next.newList();
        for (ByteBuffer record : waiting) {
            Key key = feed.keys.restore(record);
            if (key.operation != Key.RETRIED) {
                key.operation = Key.RETRIED;
                feed.keys.store(key, carried);
            }
        }
        spill.close();
        spill = next;
        waiting = carried;
        forgetRefusals();
        isInPass = false;
        feed.endPass(carried.count() > 0);
    }

    /** In the transaction that writes these. */
    void record(Connection connection, List<Difference> written) throws SQLException {
        feed.claim.countRows(connection, Difference.growth(written, destination()));
        deletes.save(connection);
        for (Wake wake : wakes) {
            wake.note(connection, written);
        }
    }

    void count(List<Difference> written, long skipped) {
        feed.count(Difference.count(written, skipped, feed.report));
    }

    synchronized void close() {
        spill.close();
    }
}
