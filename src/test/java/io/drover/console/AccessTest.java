package io.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who is let in, and from where. */
@ExtendWith(Served.Shared.class)
class AccessTest {
    private static final String PAUSE = "/api/pause?job=notes";

    private final Served service;

    AccessTest(Served service) {
        this.service = service;
    }

    @ParameterizedTest
    @CsvSource({
        "/, 303",
        "/status.js, 303",
        "/hawtio/, 303",
        "/hawtio/user, 303",
        "/hawtio/monaco/min/vs/loader.js, 303",
        "/api/status, 401",
        "/api/rejects?job=notes, 401",
        "/hawtio/jolokia/version, 401",
        "/health/../api/status, 401"
    })
    void thesePathsTakeALogin(String path, int refusal) {
        assertThat(service.stranger().get(path).statusCode()).isEqualTo(refusal);
        assertThat(service.admin().get(path).statusCode()).isEqualTo(200);
    }

    @Test
    void anActionTakesTheRightUserAndPasswordAndAPost() {
        Client stranger = service.stranger();
        for (Client client : List.of(stranger, stranger.as("admin", ""), stranger.as("root", service.password))) {
            assertThat(client.post(PAUSE, "").statusCode()).isEqualTo(401);
        }
        assertThat(service.admin().get(PAUSE).statusCode()).isEqualTo(404);
        assertThat(service.admin().job("notes").get("state").text()).isNotEqualTo("paused");
    }

    @Test
    void aSessionIsHiddenFromScriptsAndOtherSitesAndEndsAtLogout() {
        String cookie = service.stranger()
                .with("Content-Type", "application/x-www-form-urlencoded")
                .post("/login", "user=admin&password=" + service.password)
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow();
        assertThat(cookie).contains("HttpOnly", "SameSite=Strict");
        Client session = service.stranger().with("Cookie", cookie.substring(0, cookie.indexOf(';')));
        assertThat(session.get("/api/status").statusCode()).isEqualTo(200);

        session.post("/logout", "");

        assertThat(session.get("/api/status").statusCode()).isEqualTo(401);
    }

    @ParameterizedTest
    @CsvSource({
        "Origin, http://other.example",
        "Origin, http://127.0.0.1:1",
        "Origin, null",
        "Sec-Fetch-Site, cross-site",
        "Sec-Fetch-Site, same-site"
    })
    void anotherSiteIsRefusedEvenWithTheLogin(String header, String value) {
        Client foreign = service.admin().with(header, value, "Sec-Fetch-Mode", "navigate");

        assertThat(List.of(
                        foreign.post(PAUSE, ""),
                        foreign.post("/login", ""),
                        foreign.post(Client.JOLOKIA, "{\"type\":\"version\"}"),
                        foreign.get(Client.JOLOKIA + "/version"),
                        foreign.get("/api/status")))
                .extracting(HttpResponse::statusCode)
                .containsOnly(403);
        assertThat(foreign.get("/").statusCode()).as("a link to the page").isEqualTo(200);
        assertThat(service.admin().job("notes").get("state").text()).isNotEqualTo("paused");
    }

    @ParameterizedTest
    @CsvSource({"other.example, 403", "127.0.0.1.other.example, 403", "localhost:9000, 200", "[::1]:9000, 200"})
    void onLoopbackOnlyLoopbacksNamesAreAnswered(String host, int status) throws IOException {
        try (Socket socket = send("GET /metrics HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n")) {
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 " + status);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/hawtio/../Login.class", "/hawtio/%2e%2e/Login.class", "/..%2fLogin.class", "/hawtio/proxy/a.b"
            })
    void nothingButThePagesFilesIsServed(String path) {
        assertThat(service.admin().get(path).statusCode()).isIn(400, 404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/login", "/api/status"})
    void pagesMayRunNoInlineCodeAndStandInNoFrame(String path) {
        assertThat(service.admin()
                        .get(path)
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for")
                .doesNotContain("unsafe");
    }

    @Test
    void theGeneratedPasswordIsItsOwnersAloneAndNotLogged() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(service.passwordFile)))
                .isEqualTo("rw-------");
        assertThat(service.log()).doesNotContain(service.password);
    }

    @Test
    void slowSendersHoldUpNoProbe() throws IOException {
        String unfinished = "POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
                + "Content-Type: application/x-www-form-urlencoded\r\n\r\nuser=";
        List<Socket> senders = new ArrayList<>();
        try {
            while (senders.size() < 50) {
                senders.add(send(unfinished));
            }

            assertThat(service.stranger().get("/health/live").statusCode()).isEqualTo(200);
            for (Socket sender : senders) {
                assertThat(sender.getInputStream().available())
                        .as("given up on")
                        .isZero();
            }
        } finally {
            for (Socket sender : senders) {
                sender.close();
            }
        }
    }

    private Socket send(String request) throws IOException {
        Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(service.url).getPort());
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    @Test
    void badRequestsGetASentence() {
        Client admin = service.admin();
        assertThat(admin.post("/api/pause", "").body()).contains("?job=NAME");
        assertThat(admin.post("/api/pause?job=nope", "").body()).contains("There is no job nope");
        assertThat(admin.post(Client.JOLOKIA, "nonsense").body()).contains("Invalid JSON");
        assertThat(service.stranger().with("Authorization", "Basic ?").get("/").body())
                .contains("not Base64");
    }
}
