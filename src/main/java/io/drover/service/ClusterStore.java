package io.drover.service;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.state.QuartzTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.SchedulerConfigException;
import org.quartz.Trigger;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.spi.OperableTrigger;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

/** Quartz's clustered store, on one of Drover's pools. */
@SuppressWarnings("unchecked") // JobStoreTX overrides a generic method with a raw one.
final class ClusterStore extends JobStoreTX {

    private record Sessions(Database database) implements ConnectionProvider {
        @Override
        public Connection getConnection() throws SQLException {
            return database.session();
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }

    ClusterStore(Database database, String name, String replica, Duration checkIn) throws SchedulerConfigException {
        DBConnectionManager.getInstance().addConnectionProvider(replica, new Sessions(database));
        setDataSource(replica);
        setInstanceName(name);
        setInstanceId(replica);
        setTablePrefix(QuartzTables.PREFIX);
        setIsClustered(true);
        setAcquireTriggersWithinLock(true);
        setClusterCheckinInterval(checkIn.toMillis());
        setDbRetryInterval(checkIn.toMillis());
        setMakeThreadsDaemons(true);
        // Nothing that is read from the database is deserialized as an object.
        setUseProperties("true");
        try {
            setDriverDelegateClass(database.clustering().quartzDelegate());
        } catch (InvalidConfigurationException e) {
            throw new SchedulerConfigException("Quartz does not know this engine", e);
        }
    }

    /** Quartz frees a job as an execution ends, even one that was given up for dead and has a successor. */
    @Override
    protected void triggeredJobComplete(
            Connection connection,
            OperableTrigger trigger,
            JobDetail job,
            Trigger.CompletedExecutionInstruction instruction)
            throws JobPersistenceException {
        try {
            boolean hasSuccessor = job.isConcurrentExecutionDisallowed()
                    && QuartzTables.executions(connection, job.getKey().getGroup()).stream()
                            .anyMatch(other -> other.job().equals(job.getKey().getName())
                                    && !other.id().equals(trigger.getFireInstanceId()));
            if (hasSuccessor) {
                getDelegate().deleteFiredTrigger(connection, trigger.getFireInstanceId());
            } else {
                super.triggeredJobComplete(connection, trigger, job, instruction);
            }
        } catch (SQLException e) {
            throw new JobPersistenceException("Could not end an execution", e);
        }
    }

    /** Leaves the cluster, which Quartz would take seconds to notice. */
    @Override
    public void shutdown() {
        super.shutdown();
        Failures.closeQuietly(() -> executeWithoutLock(connection -> {
            try {
                // What this replica still has is freed only while Quartz knows of it.
                boolean isDone = getDelegate()
                        .selectInstancesFiredTriggerRecords(connection, getInstanceId())
                        .isEmpty();
                return isDone ? getDelegate().deleteSchedulerState(connection, getInstanceId()) : 0;
            } catch (SQLException e) {
                throw new JobPersistenceException("Could not leave the cluster", e);
            }
        }));
    }
}
