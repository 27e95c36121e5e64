package io.drover.console;

import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** Tells the requests that another site's page has made a browser send. */
final class Origins {
    private static final Pattern LOOPBACK_NAME =
            Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[[0:]+1])(:\\d+)?");

    private Origins() {}

    /** Why the request is refused, if it is. A link may lead to a page that does nothing by being opened. */
    static Optional<String> objection(Request request, Address address, boolean mayBeLinked) {
        HttpFields headers = request.getHeaders();
        String host = request.getHttpURI().getAuthority();
        // Any site can point a name of its own at 127.0.0.1, and would then count as the same origin.
        if (address.host().isLoopbackAddress() && !LOOPBACK_NAME.matcher(host).matches()) {
            return Optional.of("The console listens on loopback: call it localhost or 127.0.0.1.");
        }
        boolean isLink = mayBeLinked && "navigate".equals(headers.get("Sec-Fetch-Mode"));
        return isLink || isOwn(headers, host) ? Optional.empty() : Optional.of("Cross-site requests are refused.");
    }

    /** Browsers name the site only to HTTPS and to loopback, and the origin with every POST. Scripts name neither. */
    private static boolean isOwn(HttpFields headers, String host) {
        String site = headers.get("Sec-Fetch-Site");
        if (site != null) {
            return site.equals("same-origin") || site.equals("none");
        }
        String origin = headers.get(HttpHeader.ORIGIN);
        return origin == null || origin.equals("http://" + host) || origin.equals("https://" + host);
    }
}
