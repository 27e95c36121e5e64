package io.drover.behaviour;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook on loopback, with a secret in its path and in its query. It keeps what it is sent. */
final class Webhook implements AutoCloseable {
    static final List<String> SECRETS = List.of("T0hidden1path", "hidden2query");

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<String> calls = new CopyOnWriteArrayList<>();

    /** It answers so many calls with an error first. */
    Webhook(int failures) throws IOException {
        server.createContext("/hooks/" + SECRETS.get(0), exchange -> {
            calls.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(calls.size() <= failures ? 500 : 204, -1);
            exchange.close();
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hooks/" + SECRETS.get(0) + "?sig="
                + SECRETS.get(1) + "&a=1";
    }

    List<String> calls() {
        return calls;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
