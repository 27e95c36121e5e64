package io.drover.service;

import com.zaxxer.hikari.HikariPoolMXBean;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Keeps an MBean for each job and each pool. Hikari's own would add one through which a login can be changed. */
final class MBeans implements AutoCloseable {
    private final Service service;

    /** By the job's name, or the database. */
    private final Map<Object, ObjectName> registered = new HashMap<>();

    private boolean isClosed;

    MBeans(Service service) {
        this.service = service;
    }

    synchronized void update(Set<String> jobs, List<Database> pools) {
        if (isClosed) {
            return;
        }
        for (Object subject : List.copyOf(registered.keySet())) {
            if (subject instanceof Database pool ? !pools.contains(pool) : !jobs.contains((String) subject)) {
                ObjectName name = registered.remove(subject);
                Failures.closeQuietly(
                        () -> ManagementFactory.getPlatformMBeanServer().unregisterMBean(name));
            }
        }
        jobs.forEach(job ->
                registered.computeIfAbsent(job, key -> register("io.drover:type=Job", job, new JobBean(service, job))));
        pools.forEach(pool -> registered.computeIfAbsent(
                pool,
                key -> register(
                        "com.zaxxer.hikari:type=Pool",
                        pool.label(),
                        new StandardMBean(pool.gauges(), HikariPoolMXBean.class, true))));
    }

    /** Labels repeat: an edited connection has two pools for a moment. */
    private static ObjectName register(String type, String label, Object bean) {
        try {
            for (int number = 1; ; number++) {
                ObjectName name =
                        new ObjectName(type + ",name=" + ObjectName.quote(number == 1 ? label : label + " " + number));
                if (!ManagementFactory.getPlatformMBeanServer().isRegistered(name)) {
                    return ManagementFactory.getPlatformMBeanServer()
                            .registerMBean(bean, name)
                            .getObjectName();
                }
            }
        } catch (JMException e) {
            throw new IllegalStateException("Cannot register the MBean of " + label, e);
        }
    }

    @Override
    public synchronized void close() {
        update(Set.of(), List.of());
        isClosed = true;
    }
}
