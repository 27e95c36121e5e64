package io.drover.job;

import org.jspecify.annotations.Nullable;

/**
 * A database that a job reads or writes. Its text form is its label, which never holds a secret.
 *
 * @param label the connection's name, or for a bare URL the flag that gave it
 */
public record Endpoint(
        String label,
        String url,
        @Nullable String user,
        @Nullable String password) {

    /** The target of a job whose changes go only to Kafka or to a route. */
    public static final Endpoint NONE = new Endpoint("nowhere", "", null, null);

    /** The source of a job that applies topics. */
    public static final Endpoint KAFKA = new Endpoint("kafka", "", null, null);

    public boolean isDatabase() {
        return !url.isEmpty();
    }

    @Override
    public String toString() {
        return label;
    }
}
