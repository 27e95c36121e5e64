package io.drover.cdc;

import io.drover.state.Claim;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * When this process last wrote a send into each {@link SentLog}. A log with an earlier time was restored, even if from a
 * disk snapshot, of which its database shows no sign.
 */
public final class LastSends {
    private final Map<List<String>, AtomicLong> byLog = new ConcurrentHashMap<>();

    /** In milliseconds since the epoch; 0 before the first send. */
    AtomicLong of(Claim claim) {
        return byLog.computeIfAbsent(
                List.of(claim.run().database().label(), claim.before().id()), log -> new AtomicLong());
    }
}
