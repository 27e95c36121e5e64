package io.drover.console;

import io.drover.dialect.Failures;
import io.drover.model.ConfigException;
import io.drover.service.Companion;
import io.drover.service.Jobs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.EagerContentHandler;
import org.eclipse.jetty.server.handler.EagerContentHandler.RetainedContentLoaderFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service's web server: the status page, Hawtio, Jolokia, health and metrics, on one port. */
public final class Console implements Companion {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final int MOST_THREADS = 24;
    private static final int MOST_REQUEST_BYTES = 1 << 20;

    private final Address address;
    private final Password password;
    private final Server server;
    private final ServerConnector connector;

    /** It opens nothing yet. Loading Jetty is most of the work, and is done here, while Camel starts beside it. */
    Console(Address address, Path dir, Map<String, String> environment) {
        this.address = address;
        this.password = Password.of(environment, dir);
        QueuedThreadPool threads = new QueuedThreadPool(MOST_THREADS, 2);
        threads.setName("console");
        threads.setReservedThreads(0);
        this.server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        this.connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
        server.addConnector(connector);
    }

    /** The address is {@code PORT}, {@code HOST:PORT} or {@code off}, or null for the default. */
    public static Companion at(@Nullable String address, Path dir) {
        return "off".equals(address)
                ? (jobs, camel) -> () -> {}
                : new Console(address == null ? Address.DEFAULT : Address.parse(address), dir, System.getenv());
    }

    @Override
    public AutoCloseable start(Jobs jobs, CamelContext camel) throws Exception {
        Address bound = listen();
        Site site = new Site(bound, new Login(password, bound.port(), InstantSource.system()), jobs);
        // A request gets a thread once its body is here, so slow senders cannot keep the probes waiting.
        server.setHandler(new EagerContentHandler(site, new RetainedContentLoaderFactory(MOST_REQUEST_BYTES, 0, true)));
        server.start();
        LOG.info("The console is at http://{}/ for the user {}, whose password is in {}", bound, Login.USER, password);
        return server::stop;
    }

    private Address listen() throws IOException {
        connector.setHost(address.host().getHostAddress());
        connector.setPort(address.port());
        try {
            connector.open();
        } catch (IOException e) {
            if (address.isChosen()) {
                throw new ConfigException(
                        "The console cannot listen on " + address + " (" + Failures.firstLine(Failures.root(e))
                                + "): give another address with --console, or off.",
                        e);
            }
            LOG.warn("Port {} is taken, so the console takes a free one. Choose one with --console.", address.port());
            connector.setPort(0);
            connector.open();
        }
        return address.withPort(connector.getLocalPort());
    }
}
