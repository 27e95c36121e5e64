package io.drover.console;

import io.drover.model.Secrets;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.URIUtil;
import org.jolokia.server.core.config.ConfigKey;
import org.jolokia.server.core.config.StaticConfiguration;
import org.jolokia.server.core.http.HttpRequestHandler;
import org.jolokia.server.core.request.EmptyResponseException;
import org.jolokia.server.core.service.JolokiaServiceManagerFactory;
import org.jolokia.server.core.service.api.JolokiaServiceManager;
import org.jolokia.server.core.service.impl.QuietLogHandler;
import org.jolokia.service.jmx.LocalRequestHandler;
import org.jolokia.service.serializer.JolokiaSerializer;
import org.jspecify.annotations.Nullable;

/** JMX over HTTP, within {@link JmxPolicy}. It is given this JVM's MBeans alone: no proxy mode, and no discovery. */
final class Jolokia implements AutoCloseable {
    static final String PATH = Hawtio.PATH + "/jolokia";

    /** Another site can make a browser send a GET that names no origin, so a GET must change nothing. */
    private static final Pattern READING = Pattern.compile("/(version|list|search|read)(/.*)?");

    private final JolokiaServiceManager services;
    private final HttpRequestHandler handler;

    Jolokia() {
        this.services = JolokiaServiceManagerFactory.createJolokiaServiceManager(
                new StaticConfiguration(
                        ConfigKey.AGENT_ID, "drover",
                        ConfigKey.DISABLE_DETECTORS, "true",
                        ConfigKey.ALLOW_ERROR_DETAILS, "false"),
                new QuietLogHandler(),
                new JmxPolicy());
        services.addService(new LocalRequestHandler(1));
        services.addService(new JolokiaSerializer());
        this.handler = new HttpRequestHandler(services.start());
    }

    /** The path is what follows {@link #PATH}. */
    Reply answer(Request request, String path) throws IOException, EmptyResponseException {
        Map<String, String[]> options = Request.extractQueryParameters(request).toStringArrayMap();
        String reading = path.length() > 1 ? URIUtil.decodePath(path) : "/version";
        try {
            if (HttpMethod.POST.is(request.getMethod())) {
                return masked(handler.handlePostRequest(PATH, Request.asInputStream(request), "UTF-8", options));
            }
            return READING.matcher(reading).matches()
                    ? masked(handler.handleGetRequest(PATH, reading, options))
                    : Reply.text(HttpStatus.FORBIDDEN_403, "A GET only reads: send operations by POST.");
        } catch (RuntimeException e) {
            return masked(handler.handleThrowable(e));
        }
    }

    private static Reply masked(Object json) {
        return Reply.json(Objects.requireNonNull(mask(json)));
    }

    /** Camel's MBeans are masked already, but Quartz's and the names of threads repeat the URIs of its endpoints. */
    private static @Nullable Object mask(@Nullable Object json) {
        if (json instanceof Map<?, ?> members) {
            Map<Object, @Nullable Object> masked = new LinkedHashMap<>();
            members.forEach((name, value) -> masked.put(name, mask(value)));
            return masked;
        }
        if (json instanceof List<?> items) {
            return items.stream().map(Jolokia::mask).toList();
        }
        return json instanceof String text ? Secrets.mask(text) : json;
    }

    @Override
    public void close() {
        services.stop();
    }
}
