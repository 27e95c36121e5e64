package io.drover.service;

import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.concurrent.CountDownLatch;
import io.drover.dialect.Database;
import java.time.Duration;
import io.drover.dialect.Failures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import io.drover.state.QuartzTables;
import io.drover.state.Requests;
import java.sql.SQLException;
import java.util.Set;

import io.drover.job.Job;
import org.quartz.JobExecutionContext;
import org.quartz.SchedulerException;

/**
 * Keeps this replica's work as Quartz's store says: it runs the jobs that it holds, and holds no more than its share.
 * Should two replicas ever run one job, the epochs of its tables let only one of them write.
 */
final class ClusterShare {

    /** A job of this replica's folder. */
    record Listed(Job job, Timers.Work work) {}

    private final Database store;
    private final QuartzTables tables;
    private final Requests requests;
    private final Runnable wake;
    private final Set<ClusterJob.Hold> holds = ConcurrentHashMap.newKeySet();
    private final Map<String, ClusterJob> jobs = new HashMap<>();
    private final ClusterQuartz quartz;

    private volatile boolean isClosed;

    /** {@code wake} asks for a round. */
    ClusterShare(Database store, String replica, Duration period, Runnable wake, Consumer<String> onTick) throws SchedulerException {
        this.store = store;
        this.tables = new QuartzTables(store);
        this.requests = new Requests(store);
        this.wake = wake;
        this.quartz = new ClusterQuartz(store, replica, period, this::hold, onTick);
    }

    private void hold(JobExecutionContext execution) {
        ClusterJob.Hold hold = new ClusterJob.Hold(execution.getJobDetail().getKey().getName(), execution.getFireInstanceId(), new CountDownLatch(1));
        holds.add(hold);
        try {
            if (!isClosed) {
                wake.run();
                hold.ended().await();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            holds.remove(hold);
        }
    }

    /** The jobs are by their keys. One thread calls this. */
    void round(Map<String, Listed> listed, Set<Requests.Entry> asked, int replicas) throws SQLException, SchedulerException {
        // Before the store is read, so that a hold which is not in it has truly been taken away.
        List<ClusterJob.Hold> given = holds.stream().filter(hold -> !hold.hasEnded()).toList();
        Map<String, String> holders = new HashMap<>();
        store.get(connection -> QuartzTables.executions(connection, ClusterQuartz.HOLDS)).forEach(execution -> holders.putIfAbsent(execution.job(), execution.id()));
        Map<String, ClusterJob.Hold> own = new HashMap<>();
        for (ClusterJob.Hold hold : given) {
            if (hold.id().equals(holders.get(hold.key()))) {
                own.put(hold.key(), hold);
            } else {
                hold.end();
            }
        }
        listed.forEach((key, it) -> {
            ClusterJob job = jobs.computeIfAbsent(key, any -> new ClusterJob(it.job(), it.work()));
            job.update(it.job());
            job.follow(own.get(key), holders.containsKey(key), asked.contains(new Requests.Entry(key, Requests.Kind.PAUSE)));
        });
        dropUnlisted(listed.keySet(), own);
        balance(replicas, !holders.keySet().containsAll(listed.keySet()));
        for (ClusterJob job : jobs.values()) {
            job.setTimer(quartz);
            job.serve(asked, requests);
        }
        addMissing(listed.keySet().stream().filter(key -> !holders.containsKey(key)).toList());
    }

    /** A replica that still lists such a job adds it again. Only a job's own replica knows that it was deleted. */
    private void dropUnlisted(Set<String> listed, Map<String, ClusterJob.Hold> own) throws SQLException, SchedulerException {
        for (ClusterJob.Hold hold : own.values()) {
            ClusterJob job = jobs.get(hold.key());
            if (!listed.contains(hold.key()) && (job == null || job.retire())) {
                if (jobs.remove(hold.key()) != null) {
                    requests.removeAll(hold.key());
                }
                quartz.remove(hold.key());
                hold.end();
            }
        }
        jobs.entrySet().removeIf(job -> !listed.contains(job.getKey()) && !own.containsKey(job.getKey()) && job.getValue().retire());
    }

    /** Quartz gives a free job to the quickest replica, so those that have their share stand by while one is free. */
    private void balance(int replicas, boolean isAnyFree) throws SchedulerException {
        int share = (jobs.size() + replicas - 1) / replicas;
        long kept = jobs.values().stream().filter(ClusterJob::isKept).count();
        List<ClusterJob> surplus = jobs.values().stream().filter(ClusterJob::canMove).limit(Math.max(0, kept - share)).toList();
        boolean isMoving = isAnyFree || !surplus.isEmpty() || jobs.values().stream().anyMatch(ClusterJob::isMoving);
        quartz.setFiring(kept < share || !isMoving);
        surplus.forEach(ClusterJob::leave);
    }

    private void addMissing(List<String> free) throws SQLException, SchedulerException {
        Set<String> stored = free.isEmpty() ? Set.of() : tables.jobs(ClusterQuartz.HOLDS);
        for (String key : free) {
            if (!stored.contains(key)) {
                quartz.add(key);
            }
        }
    }

    /** Hands every job on. Their work has ended by now. */
    void close() {
        isClosed = true;
        Failures.closeQuietly(() -> quartz.setFiring(false));
        holds.forEach(ClusterJob.Hold::end);
        quartz.shutdown();
    }
}
