package io.drover.service;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.Job;
import io.drover.state.QuartzTables;
import io.drover.state.Requests;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.quartz.JobExecutionContext;
import org.quartz.SchedulerException;

/**
 * Keeps this replica's work as Quartz's store says: it runs the jobs that it holds, and holds no more than its share.
 * Should two replicas ever run one job, the epochs of its tables let only one of them write.
 */
final class ClusterShare {

    /** A job of this replica's folder. */
    record Listed(Job job, Timers.Work work) {}

    /** An execution that Quartz has given this replica, for one of the {@link ClusterUnits}. */
    private record Hold(String unit, String id, CountDownLatch ended) {
        void end() {
            ended.countDown();
        }
    }

    private final Database store;
    private final Requests requests;
    private final Runnable wake;
    private final ClusterQuota quota = new ClusterQuota();
    private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
    private final Map<String, ClusterJob> jobs = new HashMap<>();

    /** The ids of the holds that are being given up, until the store shows that they have been. */
    private final Set<String> leaving = new HashSet<>();

    private final ClusterQuartz quartz;

    private volatile boolean isClosed;

    /** {@code wake} asks for a round. */
    ClusterShare(Database store, String replica, Duration period, Runnable wake, Consumer<String> onTick)
            throws SchedulerException {
        this.store = store;
        this.requests = new Requests(store);
        this.wake = wake;
        this.quartz = new ClusterQuartz(store, replica, period, this::hold, onTick);
    }

    private void hold(JobExecutionContext execution) {
        Hold hold = new Hold(
                execution.getJobDetail().getKey().getName(), execution.getFireInstanceId(), new CountDownLatch(1));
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
    void round(Map<String, Listed> listed, Set<Requests.Entry> asked, int replicas)
            throws SQLException, SchedulerException {
        // Before the store is read, so that a hold which is not in it has truly been taken away.
        List<Hold> given =
                holds.stream().filter(hold -> hold.ended().getCount() > 0).toList();
        Map<String, String> holders = new HashMap<>();
        store.get(connection -> QuartzTables.executions(connection, ClusterQuartz.HOLDS))
                .forEach(execution -> holders.putIfAbsent(execution.job(), execution.id()));
        leaving.retainAll(holders.values());
        Map<String, List<ClusterJob>> units = update(listed);

        Map<Hold, List<ClusterJob>> kept = new HashMap<>();
        for (Hold hold : given) {
            List<ClusterJob> members = units.get(hold.unit());
            if (!hold.id().equals(holders.get(hold.unit()))) {
                hold.end();
            } else if (members == null) {
                // A job that has only joined another unit keeps its timer.
                if (!listed.containsKey(hold.unit())) {
                    quartz.setCron(hold.unit(), null);
                }
                // A replica that still lists it adds it again.
                quartz.removeHold(hold.unit());
                hold.end();
            } else if (!leaving.contains(hold.id())) {
                kept.put(hold, members);
            }
        }
        Set<String> free = new HashSet<>(units.keySet());
        free.removeAll(holders.keySet());
        balance(kept, quota.of(units.size(), replicas, !free.isEmpty(), System.nanoTime()), !free.isEmpty());
        follow(units, kept.keySet(), holders, asked);
        given.stream()
                .filter(hold -> leaving.contains(hold.id()))
                .filter(hold ->
                        units.getOrDefault(hold.unit(), List.of()).stream().allMatch(ClusterJob::hasLetGo))
                .forEach(Hold::end);
        for (ClusterJob job : jobs.values()) {
            job.setTimer(quartz);
            job.serve(asked, requests);
        }
        addMissing(free);
    }

    /** Takes the folder's jobs as they now are, and gives them by their units. */
    private Map<String, List<ClusterJob>> update(Map<String, Listed> listed) throws SQLException, SchedulerException {
        for (Map.Entry<String, ClusterJob> job : Map.copyOf(jobs).entrySet()) {
            if (!listed.containsKey(job.getKey())) {
                job.getValue().retire(quartz, requests);
                jobs.remove(job.getKey());
            }
        }
        ClusterUnits grouping =
                new ClusterUnits(listed.values().stream().map(Listed::job).toList());
        Map<String, List<ClusterJob>> units = new HashMap<>();
        listed.forEach((key, it) -> {
            ClusterJob job = jobs.computeIfAbsent(key, any -> new ClusterJob(it.job(), it.work()));
            job.update(it.job(), it.work());
            units.computeIfAbsent(grouping.unitOf(it.job()), any -> new ArrayList<>())
                    .add(job);
        });
        return units;
    }

    /** Quartz gives a free unit to the quickest replica, so those that have their share stand by while one is free. */
    private void balance(Map<Hold, List<ClusterJob>> kept, int share, boolean isAnyFree) throws SchedulerException {
        List<Hold> surplus = kept.entrySet().stream()
                .filter(unit -> unit.getValue().stream().allMatch(ClusterJob::canMove))
                .limit(Math.max(0, kept.size() - share))
                .map(Map.Entry::getKey)
                .toList();
        surplus.forEach(hold -> leaving.add(hold.id()));
        surplus.forEach(kept::remove);
        quartz.setFiring(kept.size() < share || (!isAnyFree && leaving.isEmpty()));
    }

    private void follow(
            Map<String, List<ClusterJob>> units,
            Set<Hold> kept,
            Map<String, String> holders,
            Set<Requests.Entry> asked) {
        Set<String> here = kept.stream().map(Hold::unit).collect(Collectors.toSet());
        units.forEach((unit, members) -> {
            String holder = holders.get(unit);
            // An execution of this replica's that began during the round is not another's.
            boolean isElsewhere = holder != null && !quartz.isOwn(holder);
            ClusterJob.Place place = here.contains(unit)
                    ? ClusterJob.Place.HERE
                    : isElsewhere ? ClusterJob.Place.ELSEWHERE : ClusterJob.Place.NOWHERE;
            members.forEach(job -> job.follow(place, asked));
        });
    }

    private void addMissing(Set<String> free) throws SQLException, SchedulerException {
        Set<String> stored = free.isEmpty() ? Set.of() : new QuartzTables(store).jobs(ClusterQuartz.HOLDS);
        for (String unit : free) {
            if (!stored.contains(unit)) {
                quartz.add(unit);
            }
        }
    }

    /** Hands every job on. Their work has ended by now. */
    void close() {
        isClosed = true;
        Failures.closeQuietly(() -> quartz.setFiring(false));
        holds.forEach(Hold::end);
        quartz.shutdown();
    }
}
