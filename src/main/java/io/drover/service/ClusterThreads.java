package io.drover.service;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.quartz.spi.ThreadPool;

/** A thread for each of Quartz's executions. A replica has one for each job that it holds, so no fixed pool would do. */
final class ClusterThreads implements ThreadPool {
    private static final Duration TIME_TO_END = Duration.ofSeconds(3);

    private final ExecutorService threads =
            Executors.newCachedThreadPool(task -> Background.daemon("cluster job", task));

    @Override
    public boolean runInThread(Runnable execution) {
        threads.execute(execution);
        return true;
    }

    @Override
    public int blockForAvailableThreads() {
        return getPoolSize();
    }

    @Override
    public int getPoolSize() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void shutdown(boolean waitForJobs) {
        threads.shutdown();
        try {
            threads.awaitTermination(TIME_TO_END.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void initialize() {}

    @Override
    public void setInstanceId(String id) {}

    @Override
    public void setInstanceName(String name) {}
}
