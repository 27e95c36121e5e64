package io.drover.behaviour;

import io.drover.job.Project;
import io.drover.service.JobStatus;
import io.drover.service.Jobs;
import io.drover.service.LocalTimers;
import io.drover.service.Pipeline;
import io.drover.service.Service;
import io.drover.testing.Await;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The service of a folder, in this JVM, with quick periods. */
final class Running implements AutoCloseable {
    static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

    private static final Map<String, String> PERIODS =
            Map.of("drover.reload.millis", "30", "drover.sample.millis", "100", "drover.stale.seconds", "1");

    private final Pipeline pipeline;
    private final Service service;

    Running(Path dir) throws Exception {
        PERIODS.forEach(System::setProperty);
        pipeline = new Pipeline(Project.load(dir), Pipeline.Scope.SERVICE, 3);
        service = new Service(pipeline, new LocalTimers(pipeline), report -> {});
        service.start(List.of());
    }

    Jobs jobs() {
        return service;
    }

    Optional<JobStatus> find(String job) {
        return service.all().stream()
                .filter(status -> status.name().equals(job))
                .findFirst();
    }

    JobStatus status(String job) {
        return find(job).orElseThrow();
    }

    void await(String what, BooleanSupplier condition) {
        Await.until(
                () -> what + ", with " + service.problems() + " and "
                        + service.all().stream()
                                .map(job -> List.of(job.name(), job.state(), job.lastError(), job.tables()))
                                .toList(),
                condition);
    }

    void await(String job, Predicate<JobStatus> condition) {
        await("job " + job, () -> find(job).filter(condition).isPresent());
    }

    /** The one problem that there is, once it says this. */
    Jobs.Problem awaitProblem(String text) {
        await(
                text,
                () -> service.problems().size() == 1
                        && service.problems().toString().contains(text));
        return service.problems().get(0);
    }

    static Set<ObjectName> mbeans(String pattern) {
        try {
            return JMX.queryNames(new ObjectName(pattern), null);
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Of the MBean that matches; empty while there is none. */
    static Optional<Object> attribute(String pattern, String name) {
        try {
            for (ObjectName mbean : mbeans(pattern)) {
                return Optional.ofNullable(JMX.getAttribute(mbean, name));
            }
            return Optional.empty();
        } catch (InstanceNotFoundException e) {
            return Optional.empty();
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        service.close();
        pipeline.close();
        PERIODS.keySet().forEach(System::clearProperty);
    }
}
