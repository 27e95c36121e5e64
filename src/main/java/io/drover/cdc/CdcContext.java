package io.drover.cdc;

import io.drover.dialect.Database;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/**
 * What change capture needs of its process.
 *
 * @param state where sinks that are no database keep their state, if not in their source
 * @param request sends a body through a route, and throws that route's failure
 * @param cutOver the jobs whose followers a cut-over has stopped
 */
public record CdcContext(
        Supplier<CamelContext> camel,
        Function<Endpoint, Database> databases,
        @Nullable Endpoint state,
        BiConsumer<String, Object> request,
        CutOverJobs cutOver,
        LastSends lastSends) {

    Database database(Endpoint endpoint) {
        return databases.apply(endpoint);
    }

    /** Where a job's sinks that are no database keep their owners and their rejects. */
    Endpoint homeOfSinks(Job job) {
        return state != null ? state : job.from();
    }
}
