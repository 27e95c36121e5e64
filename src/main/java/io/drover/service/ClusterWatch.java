package io.drover.service;

import io.drover.dialect.Failures;
import io.drover.job.Endpoint;
import io.drover.model.DroverException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the sessions of a replica that has stopped checking in with Quartz. One that is frozen inside a transaction
 * holds locks, on rows and perhaps on Quartz's own tables, for which its successors would wait. To be mistaken is safe:
 * a replica takes that for a lost connection.
 */
final class ClusterWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatch.class);

    /** About as long as Quartz waits before it frees a replica's jobs. */
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private static final Duration LONGEST_STEP = Duration.ofSeconds(2);

    private record Peer(long checkIn, Duration silence) {}

    private final Databases databases;
    private final String self;
    private final Supplier<Set<Endpoint>> endpoints;
    private final Map<String, Peer> peers = new HashMap<>();

    private long lookedAtNanos = System.nanoTime();
    private volatile int replicas = 1;

    ClusterWatch(Databases databases, String self, Supplier<Set<Endpoint>> endpoints) {
        this.databases = databases;
        this.self = self;
        this.endpoints = endpoints;
    }

    /** How many Quartz knows of, this one included. */
    int replicas() {
        return replicas;
    }

    /** Only time in which this replica was looking counts, so neither an outage nor its own pause makes a peer silent. */
    void look(Map<String, Long> checkIns) {
        Duration step = Collections.min(List.of(Duration.ofNanos(System.nanoTime() - lookedAtNanos), LONGEST_STEP));
        lookedAtNanos = System.nanoTime();
        replicas = checkIns.size() + (checkIns.containsKey(self) ? 0 : 1);
        checkIns.forEach((name, checkIn) -> peers.compute(
                name,
                (key, known) ->
                        known != null && known.checkIn() == checkIn ? known : new Peer(checkIn, step.negated())));
        peers.remove(self);
        peers.replaceAll((name, peer) -> new Peer(peer.checkIn(), peer.silence().plus(step)));
        for (String name : List.copyOf(peers.keySet())) {
            if (Objects.requireNonNull(peers.get(name)).silence().compareTo(SILENCE) >= 0) {
                peers.remove(name);
                // Each on a thread of its own, since any of them may be down.
                endpoints
                        .get()
                        .forEach(endpoint -> Background.thread("eviction").execute(() -> evict(name, endpoint)));
            }
        }
    }

    private void evict(String replica, Endpoint endpoint) {
        try {
            int ended = databases.get(endpoint).evict(Long.parseLong(replica));
            if (ended > 0) {
                LOG.warn(
                        "Replica {} has gone silent, so its sessions in {} were ended ({}).",
                        replica,
                        endpoint.label(),
                        ended);
            }
        } catch (SQLException | DroverException e) {
            LOG.warn(
                    "Replica {} has gone silent, and any sessions that it has in {} could not be ended ({}): if jobs wait for its locks, stop it.",
                    replica,
                    endpoint.label(),
                    Failures.describe(e));
        }
    }
}
