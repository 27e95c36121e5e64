package io.drover.cdc;

import static io.drover.apply.Exchanges.bodyOf;
import static io.drover.apply.Exchanges.computed;
import static io.drover.apply.Exchanges.failureOf;
import static io.drover.apply.Exchanges.keep;
import static io.drover.apply.Exchanges.kept;

import io.drover.apply.ApplyRoutes;
import io.drover.dialect.Database;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.camel.Expression;
import org.apache.camel.builder.RouteBuilder;

/** {@code mode: cdc}: the steps that {@code routes/cdc.xml} calls. Lanes pass side by side, and so do a lane's chunks. */
public final class CdcRoutes extends RouteBuilder {
    /** The XML route that takes a {@link Session} through one pass. */
    static final String POLL = "direct:cdc-poll";

    private final int workers;
    private final Set<Database> sources = ConcurrentHashMap.newKeySet();

    public CdcRoutes(int workers) {
        this.workers = workers;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());
        // Two pools, since a lane's thread waits for its chunks. A sink that is down keeps a thread for long, so lanes
        // of sinks take none.
        ExecutorService lanes = getContext().getExecutorServiceManager().newFixedThreadPool(this, "lane", workers);
        ExecutorService chunks = getContext().getExecutorServiceManager().newFixedThreadPool(this, "chunk", workers);

        // spotless:off
        from("direct:cdc-find-changes").routeId("cdc-find-changes")
            .process(exchange -> {
                Session session = bodyOf(exchange, Session.class);
                sources.add(session.job().source());
                exchange.getMessage().setBody(session.poll());
            });

        from("direct:cdc-deliver").routeId("cdc-deliver")
            .split(lanesOf(TargetLane.class)).executorService(lanes).synchronous().stopOnException()
                .to("direct:cdc-apply")
            .end()
            .split(lanesOf(EventLane.class)).stopOnException()
                .process(exchange -> bodyOf(exchange, EventLane.class).pass()).id("publish-events")
            .end();

        from("direct:cdc-apply").routeId("cdc-apply")
            .process(exchange -> keep(exchange, bodyOf(exchange, TargetLane.class)))
            .loopDoWhile(exchange -> kept(exchange, TargetLane.class).advance())
                .split(computed(exchange -> kept(exchange, TargetLane.class).work())).executorService(chunks).synchronous().stopOnException()
                    .split(body()).stopOnException()
                        .to("direct:cdc-chunk")
                    .end()
                .end()
            .end();

        from("direct:cdc-chunk").routeId("cdc-chunk")
            .doTry()
                .to(ApplyRoutes.DELIVER_EACH)
            .doCatch(Throwable.class)
                .process(exchange -> bodyOf(exchange, TargetWork.class).feed().breaker.stop(failureOf(exchange)))
            .doFinally()
                .process(exchange -> bodyOf(exchange, TargetWork.class).close())
            .end();

        from("direct:cdc-purge").routeId("cdc-purge")
            .process(exchange -> {
                sources.removeIf(Database::isClosed);
                sources.forEach(Purge::quietly);
            });
        // spotless:on
    }

    private static Expression lanesOf(Class<? extends Lane> type) {
        return computed(exchange -> ((List<?>) bodyOf(exchange, List.class))
                .stream().filter(type::isInstance).toList());
    }
}
