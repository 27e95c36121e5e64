package io.drover.service;

import io.drover.dialect.Database;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.model.ConfigException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One pool for each endpoint, opened when it is first needed. */
public final class Databases implements AutoCloseable {

    /** A job's two ends. */
    public record Pair(Database source, Database target) {}

    private final Map<Endpoint, Object> locks = new ConcurrentHashMap<>();
    private final Map<Endpoint, Database> open = new ConcurrentHashMap<>();
    private final OptionalLong replica;

    /** A process that shares its jobs with other replicas has a number, with which its sessions are marked. */
    Databases(OptionalLong replica) {
        this.replica = replica;
    }

    OptionalLong replica() {
        return replica;
    }

    public Database get(Endpoint endpoint) {
        if (!endpoint.isDatabase()) {
            throw new ConfigException("This command needs a database at both ends of the job: name another job.");
        }
        // A server that is slow to answer holds up only those who want that server.
        synchronized (locks.computeIfAbsent(endpoint, key -> new Object())) {
            Database database = open.get(endpoint);
            if (database == null) {
                database =
                        Database.open(endpoint.label(), endpoint.url(), endpoint.user(), endpoint.password(), replica);
                open.put(endpoint, database);
            }
            return database;
        }
    }

    /** Connects to both at once. */
    public Pair of(Job job) {
        Background<Database> target = new Background<>("connect", () -> get(job.to()));
        return new Pair(get(job.from()), target.await());
    }

    /** The pools that are open now. */
    List<Database> all() {
        return List.copyOf(open.values());
    }

    /** Closes the pools that an edit has left without a use. */
    void retainOnly(Set<Endpoint> wanted) {
        for (Endpoint endpoint : List.copyOf(open.keySet())) {
            if (!wanted.contains(endpoint)) {
                Optional.ofNullable(open.remove(endpoint)).ifPresent(Database::close);
            }
        }
    }

    @Override
    public void close() {
        open.values().forEach(Database::close);
    }
}
