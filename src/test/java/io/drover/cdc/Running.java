package io.drover.cdc;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A command that goes on until it is stopped, on a thread of this JVM. */
final class Running implements AutoCloseable {
    private final CompletableFuture<Drover.Outcome> outcome = new CompletableFuture<>();
    private final Thread thread;

    Running(Supplier<Drover.Outcome> command) {
        this.thread =
                new Thread(() -> outcome.completeAsync(command, Runnable::run).join());
        thread.start();
    }

    /** Waits for something that the command must live to bring about. */
    void await(String what, BooleanSupplier condition) {
        Await.until(what, () -> outcome.isDone() || condition.getAsBoolean());
        if (outcome.isDone()) {
            throw new AssertionError("It ended before " + what + ": " + outcome.join());
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        outcome.join().expect(0);
    }
}
