package io.drover.cdc;

import io.drover.model.Event;
import io.drover.model.Json;
import io.drover.state.Memos;
import io.drover.sync.Flagging;
import io.drover.sync.Identity;
import io.drover.table.Delivery;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes each step of a span as a version. Writing one twice would double it, so the count of steps that are done
 * commits with them.
 */
final class Replay extends TargetWork {
    static final String MEMO = "cdc-steps";

    /** How far a span has been written. */
    record Progress(ShadowTable.Span span, long done) {
        static Progress parse(String json) {
            List<?> parts = (List<?>) Objects.requireNonNull(Json.read(json));
            return new Progress(
                    new ShadowTable.Span((String) parts.get(0), (String) parts.get(1)),
                    ((Number) parts.get(2)).longValue());
        }

        String toJson() {
            return Json.write(List.of(span.from(), span.to(), done));
        }
    }

    private final Progress start;
    private final OffsetDateTime now;
    private final Deque<Images.Step> page = new ArrayDeque<>();
    private @Nullable Images steps;
    private long done;

    Replay(TargetTable table, Progress start, OffsetDateTime now) {
        super(table, table.destination());
        this.start = start;
        this.now = now;
    }

    @Override
    public boolean hasNext() {
        return (steps == null || steps.hasNext() || !page.isEmpty())
                && feed().breaker.isGoing();
    }

    /** A delivery has each key once. */
    @Override
    Delivery read() throws SQLException {
        Keys keys = feed().keys;
        if (steps == null) {
            steps = new Images(feed().shadow, start.span(), keys, now);
        }
        if (page.isEmpty()) {
            List<Images.Step> next = steps.next();
            page.addAll(next);
            steps.doubtful(next).forEach(this::readLater);
        }
        Map<Identity, Key> taken = new HashMap<>();
        List<@Nullable Object[]> rows = new ArrayList<>();
        List<@Nullable Object[]> gone = new ArrayList<>();
        while (!page.isEmpty() && !taken.containsKey(page.element().key().identity)) {
            Images.Step step = page.remove();
            Event event = step.event();
            boolean isNew = ++done > start.done();
            if (event == null) {
                readLater(step.key());
            } else if (isNew) {
                taken.put(step.key().identity, step.key());
                (event.type() == Event.Type.DELETE ? gone : rows).add(event.row());
            }
        }
        feed().rejects.clear(List.copyOf(taken.values()));
        feed().countRead(taken.size());
        String progress = new Progress(start.span(), Math.max(done, start.done())).toJson();
        return deliver(
                new Flagging(table.pairing, true, feed().rejects::add).flag(rows, gone),
                (difference, reject) -> feed().rejects.add(difference.read().row(), reject.column(), reject.cause()),
                connection -> {
                    feed().rejects.save(connection, feed().claim, false);
                    Memos.write(
                            connection,
                            feed().claim,
                            MEMO,
                            feed().table().registration().token(),
                            progress);
                });
    }

    /** It is never carried over, since the span must be acknowledged before the next begins. */
    private void readLater(Key key) {
        table.postpone(feed().keys.key(key.values, Key.RETRIED));
    }

    @Override
    public void close() {
        if (steps != null) {
            steps.close();
        }
        super.close();
    }
}
