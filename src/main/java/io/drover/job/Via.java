package io.drover.job;

import io.drover.model.ConfigException;
import org.jspecify.annotations.Nullable;

/** A user's route through which mapped rows pass, in batches, before they are fitted to their columns. */
public record Via(String uri, Sender sender) {

    /** Calls a route. */
    @FunctionalInterface
    public interface Sender {
        /** The body that the route leaves. */
        @Nullable
        Object send(String uri, String table, Object body);
    }

    private static final Sender UNBOUND = (uri, table, body) -> {
        throw new IllegalStateException("The job was not given its routes");
    };

    /** As a job names it. Only a running pipeline can give it a sender. */
    static Via parse(String uri) {
        if (!uri.matches("direct:[\\w.-]+")) {
            throw new ConfigException(
                    "Cannot send rows via that endpoint: write direct:NAME, and give a route in the routes folder that <from>.");
        }
        return new Via(uri, UNBOUND);
    }
}
