package io.drover.service;

import io.drover.job.Job;
import io.drover.model.DroverException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the jobs of one edit their first runs one at a time: as they are written, but each after those it waits for. */
final class Turns {
    private static final Logger LOG = LoggerFactory.getLogger(Turns.class);

    private final Precedence precedence;
    private final Map<String, Runnable> waiting = new LinkedHashMap<>();

    private boolean isOpen;
    private boolean isServing;

    Turns(Precedence precedence) {
        this.precedence = precedence;
    }

    /** The task returns when the run has ended. */
    synchronized void add(Job job, Runnable task) {
        precedence.owe(job);
        waiting.put(job.name(), task);
        wake();
    }

    /** Says that all the edit's jobs are known. */
    synchronized void open() {
        isOpen = true;
        wake();
    }

    private void wake() {
        if (isOpen && !isServing && !waiting.isEmpty()) {
            isServing = true;
            Background.thread("first runs").execute(this::serve);
        }
    }

    private void serve() {
        List<String> order = order();
        Stream.generate(() -> next(order))
                .takeWhile(Optional::isPresent)
                .flatMap(Optional::stream)
                .forEach(Runnable::run);
    }

    private List<String> order() {
        try {
            return precedence.sorted().stream().map(Job::name).toList();
        } catch (DroverException e) {
            LOG.debug("The jobs will meet this failure themselves", e);
            return List.of();
        }
    }

    private synchronized Optional<Runnable> next(List<String> order) {
        isServing = !waiting.isEmpty();
        return waiting.keySet().stream()
                .min(Comparator.comparingInt(order::indexOf))
                .map(waiting::remove);
    }
}
