package io.drover.service;

import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.job.Migration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells which jobs a replica holds as one. {@link Precedence} orders the jobs of one process, so it must have them all. */
final class ClusterUnits {
    private static final String ORDERED = "ordered-jobs";

    private final Set<String> predecessors;
    private final Set<String> migratedUrls;

    /** It asks no catalog, so that every replica comes to the same units. */
    ClusterUnits(List<Job> jobs) {
        this.predecessors = jobs.stream().flatMap(job -> job.after().stream()).collect(Collectors.toSet());
        this.migratedUrls = jobs.stream()
                .filter(job -> job.mode() == Job.Mode.MIGRATE)
                .flatMap(job -> Stream.concat(
                        Stream.of(job.to()), job.migration().inputs().stream().map(Migration.Input::from)))
                .map(Endpoint::url)
                .collect(Collectors.toSet());
    }

    String unitOf(Job job) {
        boolean mayBeOrdered = !job.after().isEmpty()
                || predecessors.stream().anyMatch(job::answersTo)
                || migratedUrls.contains(job.to().url());
        return mayBeOrdered && job.mode() != Job.Mode.CDC ? ORDERED : ClusterQuartz.keyOf(job.name());
    }
}
