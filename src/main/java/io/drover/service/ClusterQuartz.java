package io.drover.service;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.model.Names;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.quartz.CronScheduleBuilder;
import org.quartz.CronTrigger;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.core.QuartzScheduler;
import org.quartz.core.QuartzSchedulerResources;
import org.quartz.impl.DefaultThreadExecutor;
import org.quartz.impl.StdJobRunShellFactory;
import org.quartz.impl.StdScheduler;
import org.quartz.listeners.SchedulerListenerSupport;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The clustered scheduler, in which there are two kinds of job. A hold never runs beside itself, and its execution
 * lasts for as long as a replica has one of the {@link ClusterUnits}. A timer fires on a job's cron, on any replica.
 */
final class ClusterQuartz {
    static final String HOLDS = "jobs";

    private static final Logger LOG = LoggerFactory.getLogger(ClusterQuartz.class);
    private static final String TIMERS = "timers";
    private static final String NAME = "drover-cluster";

    /** The store knows a job by its class, and this class by its annotation. */
    @DisallowConcurrentExecution
    interface Holding extends Job {}

    private final StdScheduler scheduler;

    /** It is built by hand, since Quartz's factories allow a JVM one scheduler of a name and take no pool of sessions. */
    ClusterQuartz(
            Database database,
            String replica,
            Duration period,
            Consumer<JobExecutionContext> onHold,
            Consumer<String> onTick)
            throws SchedulerException {
        ClusterStore store = new ClusterStore(database, NAME, replica, period.multipliedBy(2));
        StdJobRunShellFactory shells = new StdJobRunShellFactory();
        QuartzSchedulerResources resources = new QuartzSchedulerResources();
        resources.setName(NAME);
        resources.setInstanceId(replica);
        resources.setJobStore(store);
        resources.setJobRunShellFactory(shells);
        resources.setThreadPool(new ClusterThreads());
        resources.setThreadExecutor(new DefaultThreadExecutor());
        resources.setMakeSchedulerThreadDaemon(true);
        resources.setJMXExport(true);
        QuartzScheduler core = new QuartzScheduler(resources, period.toMillis(), -1);
        store.initialize(new SimpleClassLoadHelper(), core.getSchedulerSignaler());
        scheduler = new StdScheduler(core);
        shells.initialize(scheduler);
        core.initialize();

        Job hold = onHold::accept;
        Job tick = context -> onTick.accept(context.getJobDetail().getKey().getName());
        scheduler.setJobFactory(
                (fired, any) -> fired.getJobDetail().getKey().getGroup().equals(HOLDS) ? hold : tick);
        scheduler.getListenerManager().addSchedulerListener(new SchedulerListenerSupport() {
            @Override
            public void schedulerError(String message, SchedulerException cause) {
                LOG.warn("Quartz could not fire a trigger: {}", Failures.describe(cause));
            }
        });
        scheduler.start();
    }

    /** A job's name is the user's text, which Quartz's columns may be too narrow for, or compare without case. */
    static String keyOf(String job) {
        String plain = job.replaceAll("[^\\w.-]", "_");
        return plain.substring(0, Math.min(plain.length(), 40)) + "-" + Names.digest(job, 12);
    }

    /** Its trigger is always due, so a job that is let go, or whose replica has died, is taken at once. */
    void add(String key) throws SchedulerException {
        Trigger always = TriggerBuilder.newTrigger()
                .withIdentity(key, HOLDS)
                .withSchedule(SimpleScheduleBuilder.simpleSchedule()
                        .withIntervalInMilliseconds(1)
                        .repeatForever()
                        .withMisfireHandlingInstructionIgnoreMisfires())
                .build();
        scheduler.scheduleJob(
                JobBuilder.newJob(Holding.class).withIdentity(key, HOLDS).build(), Set.of(always), true);
    }

    /** A timer that is as it should be is left alone, so that a tick is not lost when its job moves. */
    void setCron(String key, @Nullable String cron) throws SchedulerException {
        String stored = scheduler.getTrigger(new TriggerKey(key, TIMERS)) instanceof CronTrigger timer
                ? timer.getCronExpression()
                : null;
        if (cron == null && stored != null) {
            scheduler.deleteJob(new JobKey(key, TIMERS));
        } else if (cron != null && !cron.equalsIgnoreCase(stored)) {
            Trigger timer = TriggerBuilder.newTrigger()
                    .withIdentity(key, TIMERS)
                    .withSchedule(CronScheduleBuilder.cronSchedule(cron).withMisfireHandlingInstructionDoNothing())
                    .build();
            scheduler.scheduleJob(
                    JobBuilder.newJob(Job.class).withIdentity(key, TIMERS).build(), Set.of(timer), true);
        }
    }

    void removeHold(String key) throws SchedulerException {
        scheduler.deleteJob(new JobKey(key, HOLDS));
    }

    /** A replica that fires no triggers keeps the jobs that it has, and goes on checking in. */
    void setFiring(boolean isFiring) throws SchedulerException {
        if (isFiring && scheduler.isInStandbyMode()) {
            scheduler.start();
        } else if (!isFiring && !scheduler.isInStandbyMode()) {
            scheduler.standby();
        }
    }

    /** Whether an execution is this replica's. The store begins the id of each with that of its scheduler. */
    boolean isOwn(String execution) {
        return execution.startsWith(scheduler.getSchedulerInstanceId());
    }

    void shutdown() {
        scheduler.shutdown(true);
    }
}
