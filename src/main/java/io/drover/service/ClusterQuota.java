package io.drover.service;

import java.time.Duration;
import java.util.OptionalLong;

/** Says how many units a replica may hold: an even share, unless the others are not taking theirs. */
final class ClusterQuota {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Duration EXEMPTION = Duration.ofMinutes(1);

    private OptionalLong freeSince = OptionalLong.empty();
    private OptionalLong exemptSince = OptionalLong.empty();

    /** A unit stays free if the replica with room for it lacks its job, as when it cannot read the config table. */
    int of(int units, int replicas, boolean isAnyFree, long nowNanos) {
        freeSince = isAnyFree ? OptionalLong.of(freeSince.orElse(nowNanos)) : OptionalLong.empty();
        if (nowNanos - freeSince.orElse(nowNanos) > PATIENCE.toNanos()) {
            exemptSince = OptionalLong.of(nowNanos);
        }
        boolean isExempt = exemptSince.isPresent() && nowNanos - exemptSince.getAsLong() < EXEMPTION.toNanos();
        return isExempt ? units : (units + replicas - 1) / replicas;
    }
}
