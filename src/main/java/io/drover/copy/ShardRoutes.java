package io.drover.copy;

import static io.drover.apply.Exchanges.bodyOf;
import static io.drover.apply.Exchanges.computed;
import static io.drover.apply.Exchanges.keep;
import static io.drover.apply.Exchanges.kept;

import io.drover.apply.Retries;
import java.util.concurrent.ExecutorService;
import org.apache.camel.builder.RouteBuilder;

/** {@code copy --shard}. A shard loads its ranges as a copy does, and the last to end goes on as a copy. */
public final class ShardRoutes extends RouteBuilder {
    /** Takes a {@link ShardedCopy} as the body, and fills in its job's report. */
    public static final String SHARD = "direct:shard";

    private static final String IS_PUBLISHER = "DroverIsPublisher";

    private final int workers;

    public ShardRoutes(int workers) {
        this.workers = workers;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());
        ExecutorService tables = getContext().getExecutorServiceManager().newFixedThreadPool(this, "table", workers);
        ExecutorService ranges = getContext().getExecutorServiceManager().newFixedThreadPool(this, "range", workers);

        // spotless:off
        from(SHARD).routeId("shard")
            .process(exchange -> keep(exchange, bodyOf(exchange, ShardedCopy.class)))
            .to("direct:shard-load")
            .process(exchange -> exchange.setProperty(IS_PUBLISHER, kept(exchange, ShardedCopy.class).takePublication()))
            .filter(exchangeProperty(IS_PUBLISHER))
                .setBody(computed(exchange -> kept(exchange, ShardedCopy.class).job()))
                .to(CopyRoutes.COPY)
            .end();

        from("direct:shard-load").routeId("shard-load").errorHandler(Retries.errorHandler())
            .process(exchange -> keep(exchange, new Retries(kept(exchange, ShardedCopy.class).job())))
            .to("direct:shard-attempt");

        from("direct:shard-attempt").routeId("shard-attempt")
            .process(exchange -> keep(exchange, new ShardAttempt(kept(exchange, ShardedCopy.class), kept(exchange, Retries.class))))
            .doTry()
                .process(exchange -> kept(exchange, ShardAttempt.class).begin(workers))
                .to("direct:shard-tables")
                .process(exchange -> kept(exchange, ShardAttempt.class).finish())
            .doFinally()
                .process(exchange -> kept(exchange, ShardAttempt.class).close())
            .end();

        from("direct:shard-tables").routeId("shard-tables")
            .split(computed(exchange -> kept(exchange, ShardAttempt.class).tables()))
                    .executorService(tables).synchronous()
                .process(exchange -> keep(exchange, bodyOf(exchange, TableShard.class)))
                .process(exchange -> kept(exchange, TableShard.class).open())
                .split(computed(exchange -> kept(exchange, TableShard.class).ranges()))
                        .streaming().executorService(ranges).synchronous()
                    .to("direct:copy-range")
                .end()
                .process(exchange -> kept(exchange, TableShard.class).complete())
            .end();
        // spotless:on
    }
}
