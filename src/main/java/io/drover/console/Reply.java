package io.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drover.model.Json;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** An answer to a request. Unless it says otherwise, a browser may not store it, frame it, or run inline code in it. */
record Reply(int status, Map<String, String> headers, ByteBuffer body) {
    static final String POLICY = "Content-Security-Policy";
    static final String CACHING = "Cache-Control";
    static final String JSON = "application/json";

    private static final Map<String, String> GUARDS = Map.of(
            POLICY,
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'",
            CACHING,
            "no-store",
            "X-Content-Type-Options",
            "nosniff",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Referrer-Policy",
            "same-origin");

    static Reply of(int status, String type, byte[] body) {
        return new Reply(status, GUARDS, ByteBuffer.wrap(body)).with("Content-Type", type);
    }

    static Reply of(int status, String type, String body) {
        return of(status, type + "; charset=utf-8", body.getBytes(UTF_8));
    }

    static Reply text(int status, String sentence) {
        return of(status, "text/plain", sentence + "\n");
    }

    static Reply json(int status, Object value) {
        return of(status, JSON, Json.write(value));
    }

    static Reply json(Object value) {
        return json(HttpStatus.OK_200, value);
    }

    static Reply redirect(String path) {
        return text(HttpStatus.SEE_OTHER_303, "See " + path).with("Location", path);
    }

    static Reply notFound() {
        return text(HttpStatus.NOT_FOUND_404, "There is no such page.");
    }

    Reply with(String header, String value) {
        Map<String, String> all = new HashMap<>(headers);
        all.put(header, value);
        return new Reply(status, all, body);
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        headers.forEach(response.getHeaders()::put);
        response.write(true, body, callback);
    }
}
