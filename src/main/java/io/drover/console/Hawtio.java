package io.drover.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drover.model.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Hawtio, which runs in the browser and learns all it shows from {@link Jolokia}. Its own server is left out, and with
 * it a second login and a proxy to other hosts. The few questions that it would ask that server are answered here.
 */
final class Hawtio {
    static final String PATH = "/hawtio";

    private static final String EDITOR_AT_CDN = "https://cdn.jsdelivr.net/npm/monaco-editor@0.43.0";

    /** Hawtio writes its styles into the page, and its editor starts a worker from a blob. */
    private static final String POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
            + " font-src 'self' data:; worker-src 'self' blob:; object-src 'none'; form-action 'self';"
            + " base-uri 'self'; frame-ancestors 'none'";

    private static final Map<String, Object> ANSWERS = Map.of(
            "/user", Login.USER,
            "/plugin", List.of(),
            "/keycloak/enabled", false,
            "/proxy/enabled", false,
            "/auth/config", Map.of(),
            "/auth/config/session-timeout", Map.of("timeout", -1),
            "/hawtconfig.json",
                    Json.object(
                            "branding",
                                    Json.object("appName", "Drover", "showAppName", true, "appLogoUrl", "/icon.svg"),
                            "disabledRoutes", List.of("/connect", "/runtime")));

    private Hawtio() {}

    /** The path is what follows {@link #PATH}. One that names no file is a place within the single page. */
    static Reply get(String path) throws IOException {
        if (ANSWERS.containsKey(path)) {
            return Reply.json(ANSWERS.get(path));
        }
        String file = path.contains(".") ? path : "/index.html";
        Optional<byte[]> content = Assets.read("hawtio", file);
        if (content.isEmpty()) {
            return Reply.notFound();
        }
        Reply reply = Assets.reply(file, file.endsWith(".chunk.js") ? offline(content.get()) : content.get())
                .with(Reply.POLICY, POLICY);
        return file.equals("/index.html") ? reply : reply.with(Reply.CACHING, "private, max-age=86400");
    }

    /** Latin-1 keeps each byte as it is, in half the memory. */
    private static byte[] offline(byte[] script) {
        return new String(script, ISO_8859_1)
                .replace(EDITOR_AT_CDN, PATH + "/monaco")
                .getBytes(ISO_8859_1);
    }
}
