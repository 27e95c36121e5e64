package io.drover.service;

import java.util.concurrent.CountDownLatch;
import io.drover.job.Endpoint;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.jspecify.annotations.Nullable;
import io.drover.state.Requests;
import java.sql.SQLException;
import java.util.Set;

import io.drover.job.Job;
import org.quartz.SchedulerException;

/** One job as this replica sees it in the cluster. Only the thread that goes round the jobs changes it. */
final class ClusterJob {

    /** An execution that Quartz has given this replica. It lasts until it is ended. */
    record Hold(String key, String id, CountDownLatch ended) {
        void end() {
            ended.countDown();
        }

        boolean hasEnded() {
            return ended.getCount() == 0;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(ClusterJob.class);

    private final String key;
    private final Timers.Work work;

    private Job job;
    private @Nullable Job timed;
    private @Nullable Hold hold;
    private boolean isLeaving;
    private boolean hasJustLeft;
    private boolean wasElsewhere;
    private boolean isCatchingUp;

    ClusterJob(Job job, Timers.Work work) {
        this.key = ClusterQuartz.keyOf(job.name());
        this.job = job;
        this.work = work;
    }

    void update(Job edited) {
        job = edited;
    }

    /** Whether it counts towards this replica's share. */
    boolean isKept() {
        return hold != null && !isLeaving;
    }

    /** Whether it is on its way to another replica, which the store may not show yet. */
    boolean isMoving() {
        return isLeaving || hasJustLeft;
    }

    /** A follower loses nothing by moving. A run is left to end. */
    boolean canMove() {
        return isKept() && (job.mode() == Job.Mode.CDC || !work.isBusy());
    }

    /** The hold ends once the batch in flight is committed. */
    void leave() {
        isLeaving = hold != null;
        if (!runsEverywhere()) {
            work.release();
        }
    }

    /** Kafka's consumer group shares such a job's partitions among the replicas. */
    private boolean runsEverywhere() {
        return job.from().equals(Endpoint.KAFKA) && job.cron() == null;
    }

    /**
     * Takes or releases the work, as the store says.
     *
     * @param own this replica's execution, if that is the one that counts
     */
    void follow(@Nullable Hold own, boolean isHeld, boolean isPaused) {
        hasJustLeft = isLeaving;
        if (hold != null && !hold.equals(own)) {
            LOG.warn("Job {} was given to another replica while this one was silent.", job.name());
            work.release();
            forgetHold();
        } else if (hold != null && isLeaving && (runsEverywhere() || !work.isBusy())) {
            hold.end();
            forgetHold();
        } else if (hold == null && own != null) {
            LOG.info("This replica has job {}.", job.name());
            hold = own;
            isCatchingUp = true;
            if (wasElsewhere) {
                work.inherit();
            }
        }
        wasElsewhere |= isHeld && own == null;
        if (!isPaused && (isKept() || runsEverywhere())) {
            work.take();
        } else {
            work.release();
        }
    }

    private void forgetHold() {
        hold = null;
        timed = null;
        isLeaving = false;
        wasElsewhere = true;
    }

    /** Only the holder sets the timer, so replicas that have different versions of the folder do not fight over it. */
    void setTimer(ClusterQuartz quartz) throws SchedulerException {
        if (isKept() && !job.equals(timed)) {
            quartz.setCron(key, job.cron());
            timed = job;
        }
    }

    /** A request waits while a job that has just come finds out what it owes, since it would be skipped then. */
    void serve(Set<Requests.Entry> asked, Requests requests) throws SQLException {
        isCatchingUp &= job.mode() != Job.Mode.CDC && work.isBusy();
        for (Timers.Request request : Timers.Request.values()) {
            Requests.Entry entry = new Requests.Entry(key, kindOf(request));
            if (isKept() && !isCatchingUp && asked.contains(entry) && requests.remove(entry)) {
                work.request(request);
            }
        }
    }

    static Requests.Kind kindOf(Timers.Request request) {
        return switch (request) {
            case RUN -> Requests.Kind.RUN;
            case RETRY_REJECTS -> Requests.Kind.RETRY_REJECTS;
        };
    }

    /** For a job that the folder no longer has. Tells whether its work is over. */
    boolean retire() {
        work.release();
        return !work.isBusy();
    }
}
