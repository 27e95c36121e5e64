package io.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.FormFields;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one login of the status page, Hawtio and Jolokia: a session for a browser, and HTTP Basic for a script. */
final class Login {
    static final String USER = "admin";
    static final String PAGE = "/login";

    private static final Logger LOG = LoggerFactory.getLogger(Login.class);
    private static final String BASIC = "Basic ";
    private static final Duration SESSION_LIFE = Duration.ofHours(12);
    private static final Duration GUESSING_PERIOD = Duration.ofMinutes(1);
    private static final int MOST_GUESSES = 10;
    private static final int MOST_SESSIONS = 1000;

    private final Password password;
    private final String cookie;
    private final InstantSource clock;
    private final Map<String, Instant> sessionEnds = new LinkedHashMap<>();
    private final Map<String, Integer> guessesByClient = new HashMap<>();
    private Instant guessingPeriodEnd = Instant.MIN;

    /** A browser sends a host's cookies to all its ports, so each console's has a name of its own. */
    Login(Password password, int port, InstantSource clock) {
        this.password = password;
        this.cookie = "drover-" + port;
        this.clock = clock;
    }

    boolean admits(Request request) {
        if (hasSession(sessionOf(request))) {
            return true;
        }
        String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
        return header != null
                && header.startsWith(BASIC)
                && accepts(Request.getRemoteAddr(request), decode(header.substring(BASIC.length())));
    }

    Reply logIn(Request request) {
        Fields form = FormFields.getFields(request);
        if (!accepts(Request.getRemoteAddr(request), form.getValue("user") + ":" + form.getValue("password"))) {
            return Reply.redirect(PAGE + "#refused");
        }
        boolean isSecure =
                String.valueOf(request.getHeaders().get(HttpHeader.ORIGIN)).startsWith("https:");
        return withCookie(Reply.redirect("/"), newSession() + (isSecure ? "; Secure" : ""));
    }

    synchronized Reply logOut(Request request) {
        sessionEnds.remove(sessionOf(request));
        return withCookie(Reply.redirect(PAGE), "; Max-Age=0");
    }

    synchronized String newSession() {
        if (sessionEnds.size() >= MOST_SESSIONS) {
            sessionEnds.remove(sessionEnds.keySet().iterator().next());
        }
        String session = Password.random();
        sessionEnds.put(session, clock.instant().plus(SESSION_LIFE));
        return session;
    }

    synchronized boolean hasSession(String session) {
        return clock.instant().isBefore(sessionEnds.getOrDefault(session, Instant.MIN));
    }

    /** Checks {@code user:password}. A client that has guessed too often learns nothing until the period ends. */
    synchronized boolean accepts(String client, String credentials) {
        if (clock.instant().isAfter(guessingPeriodEnd)) {
            guessesByClient.clear();
            guessingPeriodEnd = clock.instant().plus(GUESSING_PERIOD);
        }
        if (guessesByClient.getOrDefault(client, 0) >= MOST_GUESSES) {
            throw new HttpException.RuntimeException(
                    HttpStatus.TOO_MANY_REQUESTS_429, "Too many wrong passwords: try again in a minute.");
        }
        if (credentials.startsWith(USER + ":") && password.matches(credentials.substring(USER.length() + 1))) {
            return true;
        }
        if (guessesByClient.merge(client, 1, Integer::sum) == MOST_GUESSES) {
            LOG.warn("{} has given the console {} wrong passwords, and is shut out for a while.", client, MOST_GUESSES);
        }
        return false;
    }

    private Reply withCookie(Reply reply, String value) {
        return reply.with("Set-Cookie", cookie + "=" + value + "; Path=/; HttpOnly; SameSite=Strict");
    }

    private String sessionOf(Request request) {
        return Request.getCookies(request).stream()
                .filter(sent -> sent.getName().equals(cookie))
                .map(HttpCookie::getValue)
                .findFirst()
                .orElse("");
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new HttpException.RuntimeException(
                    HttpStatus.BAD_REQUEST_400, "The Authorization header is not Base64.", e);
        }
    }
}
