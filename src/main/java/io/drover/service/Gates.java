package io.drover.service;

import io.drover.model.DroverException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.component.direct.DirectComponent;
import org.apache.camel.component.direct.DirectConsumer;
import org.apache.camel.component.direct.DirectEndpoint;
import org.apache.camel.support.DefaultProducer;

/**
 * The service's {@code direct:} component, with a gate before each route. While a route is replaced its callers wait
 * at the gate, so each batch passes wholly through the old version or the new. Camel's own lets a caller reach a route
 * that is being stopped.
 */
final class Gates extends DirectComponent {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration PATIENCE_WITH_OTHERS_SHUT = Duration.ofMillis(100);

    private final Map<String, ReadWriteLock> gates = new ConcurrentHashMap<>();

    /** What a {@code direct:} URI names, whatever its options; empty for other URIs. */
    static Optional<String> nameIn(String uri) {
        return uri.startsWith("direct:") ? Optional.of(uri.replaceAll("^direct:(//)?|\\?.*", "")) : Optional.empty();
    }

    /** Does the work at a moment when no Exchange is in any of these routes. It is false if none came in time. */
    boolean whileShut(Collection<String> names, Runnable work) throws InterruptedException {
        List<Lock> order = new ArrayList<>();
        names.stream().distinct().forEach(name -> order.add(gate(name).writeLock()));
        long end = System.nanoTime() + PATIENCE.toNanos();
        while (System.nanoTime() - end < 0) {
            int shut = 0;
            try {
                while (shut < order.size()
                        && order.get(shut)
                                .tryLock(
                                        shut == 0 ? end - System.nanoTime() : PATIENCE_WITH_OTHERS_SHUT.toNanos(),
                                        TimeUnit.NANOSECONDS)) {
                    shut++;
                }
                if (shut == order.size()) {
                    work.run();
                    return true;
                }
            } finally {
                order.subList(0, shut).forEach(Lock::unlock);
            }
            // That route may be waiting to call one that was shut, so it must be emptied first.
            order.add(0, order.remove(shut));
        }
        return false;
    }

    private ReadWriteLock gate(String name) {
        return gates.computeIfAbsent(name, key -> new ReentrantReadWriteLock());
    }

    @Override
    protected Endpoint createEndpoint(String uri, String name, Map<String, Object> parameters) throws Exception {
        DirectEndpoint endpoint = new DirectEndpoint(uri, this) {
            @Override
            public Producer createProducer() {
                return new Caller(this, name);
            }
        };
        setProperties(endpoint, parameters);
        return endpoint;
    }

    private final class Caller extends DefaultProducer {
        private final DirectEndpoint endpoint;
        private final String name;
        private final String key;
        private final Lock pass;

        Caller(DirectEndpoint endpoint, String name) {
            super(endpoint);
            this.endpoint = endpoint;
            this.name = name;
            this.key = endpoint.getEndpointUri().split("\\?", 2)[0];
            this.pass = gate(name).readLock();
        }

        @Override
        public void process(Exchange exchange) throws Exception {
            pass.lock();
            try {
                // Routes start in no set order. Later, one that is missing is not worth the wait in a transaction.
                boolean mayCome = endpoint.isBlock() && getCamelContext().isStarting();
                DirectConsumer route = getConsumer(key, mayCome, endpoint.getTimeout());
                if (route != null) {
                    route.getProcessor().process(exchange);
                } else if (endpoint.isFailIfNoConsumers()) {
                    throw new DroverException("No running route reads from direct:" + name);
                }
            } finally {
                pass.unlock();
            }
        }
    }
}
