package io.drover.service;

import io.drover.dialect.Failures;
import io.drover.job.Job;
import io.drover.model.DroverException;
import io.drover.model.Names;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.jspecify.annotations.Nullable;

/** The timers of a process that runs every job itself: a quartz route for each job with a {@code cron}. */
public final class LocalTimers implements Timers {
    private record Entry(@Nullable String cron, Work work) {}

    private final Pipeline pipeline;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Set<String> paused = ConcurrentHashMap.newKeySet();

    public LocalTimers(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    @Override
    public synchronized void set(Job job, Work work) {
        Entry before = entries.put(job.name(), new Entry(job.cron(), work));
        if (!isPaused(job.name())) {
            work.take();
        }
        if (before == null || !Objects.equals(before.cron(), job.cron())) {
            removeRoute(job.name());
            Optional.ofNullable(job.cron()).ifPresent(cron -> addRoute(job.name(), cron));
        }
    }

    @Override
    public synchronized void remove(String job) {
        entries.remove(job);
        paused.remove(job);
        removeRoute(job);
    }

    @Override
    public void request(String job, Request request) {
        workOf(job).ifPresent(work -> work.request(request));
    }

    @Override
    public synchronized void setPaused(String job, boolean isPaused) {
        if (isPaused) {
            paused.add(job);
        } else {
            paused.remove(job);
        }
        workOf(job).ifPresent(isPaused ? Work::release : Work::take);
    }

    @Override
    public boolean isPaused(String job) {
        return paused.contains(job);
    }

    private Optional<Work> workOf(String job) {
        return Optional.ofNullable(entries.get(job)).map(Entry::work);
    }

    private void addRoute(String job, String cron) {
        String id = routeId(job);
        try {
            pipeline.context().addRoutes(new RouteBuilder() {
                @Override
                public void configure() {
                    // Without the delay, Quartz may fire before the route has started.
                    from("quartz:jobs/" + id + "?triggerStartDelay=1500&cron="
                                    + URLEncoder.encode(cron, StandardCharsets.UTF_8))
                            .routeId(id)
                            .routeDescription("Timer of job " + job)
                            .process(exchange -> request(job, Request.RUN));
                }
            });
        } catch (Exception e) {
            removeRoute(job);
            throw new DroverException(
                    "The timer of job " + job + " cannot start (" + Failures.firstLine(Failures.root(e))
                            + "): correct its cron.",
                    e);
        }
    }

    private void removeRoute(String job) {
        ModelCamelContext camel = (ModelCamelContext) pipeline.context();
        Optional.ofNullable(camel.getRouteDefinition(routeId(job)))
                .ifPresent(route -> Failures.closeQuietly(() -> camel.removeRouteDefinition(route)));
    }

    /** A job's name is the user's text, which has no place in a URI. */
    private static String routeId(String job) {
        return "timer-" + Names.digest(job, 12);
    }

    /** The routes end with their context. */
    @Override
    public void close() {
        entries.clear();
    }
}
