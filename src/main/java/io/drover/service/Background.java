package io.drover.service;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Slow work on a thread of its own. */
final class Background<T> {
    private final CompletableFuture<T> result;

    Background(String name, Supplier<T> work) {
        this.result = CompletableFuture.supplyAsync(work, thread(name));
    }

    /** Gives each task a new thread. */
    static Executor thread(String name) {
        return task -> daemon(name, task).start();
    }

    static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** The result, or the work's own exception. */
    T await() {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
