package io.drover.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.model.ConfigException;
import io.drover.service.Jobs;
import io.drover.testing.Stubs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The console's address and password, and the limits of a login. */
class SettingsTest {
    private static final Map<String, String> GIVEN = Map.of("DROVER_CONSOLE_PASSWORD", "a:long:密码");

    /** No request is sent, so nothing is asked of them. */
    private static final Jobs JOBS = Stubs.stub(Jobs.class, (self, method, arguments) -> null);

    @TempDir
    Path dir;

    private Instant now = Instant.EPOCH;

    @ParameterizedTest
    @CsvSource({"9000, 127.0.0.1:9000", "0.0.0.0:80, 0.0.0.0:80", "[::1]:0, [0:0:0:0:0:0:0:1]:0"})
    void anAddressIsLoopbackUnlessItNamesAHost(String text, String address) {
        assertThat(Address.parse(text)).hasToString(address);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "on", ":80", "65536", "-1", "http://localhost:80"})
    void aBadAddressIsExplained(String text) {
        assertThatThrownBy(() -> Address.parse(text))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("HOST:PORT");
    }

    @Test
    void aTakenPortStopsTheStartOnlyIfItWasAskedFor() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket taken = new ServerSocket(0, 1, loopback)) {
            Address byDefault = Address.DEFAULT.withPort(taken.getLocalPort());
            Address asked = Address.parse(String.valueOf(taken.getLocalPort()));

            assertThatCode(() ->
                            new Console(byDefault, dir, GIVEN).start(JOBS, null).close())
                    .doesNotThrowAnyException();
            assertThatThrownBy(() -> new Console(asked, dir, GIVEN).start(JOBS, null))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void eachFolderGetsItsOwnPasswordOnce(@TempDir Path other) throws IOException {
        String first =
                Files.readString(Path.of(Password.of(Map.of(), dir).toString())).strip();

        assertThat(Password.of(Map.of(), dir).matches(first)).isTrue();
        assertThat(Password.of(Map.of(), other).matches(first)).isFalse();
    }

    @Test
    void aGivenPasswordIsTakenAsItIsAndNothingIsWritten(@TempDir Path secrets) throws IOException {
        Path file = Files.writeString(secrets.resolve("password"), "from a secret \r\n");

        assertThat(Password.of(Map.of("DROVER_CONSOLE_PASSWORD_FILE", file.toString()), dir)
                        .matches("from a secret "))
                .isTrue();
        assertThat(Password.of(GIVEN, dir).matches("a:long:密码")).isTrue();
        assertThat(dir).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"DROVER_CONSOLE_PASSWORD, '', too short", "DROVER_CONSOLE_PASSWORD_FILE, absent, cannot be used"})
    void aMissingPasswordIsNoPassword(String variable, String value, String message) {
        assertThatThrownBy(() -> Password.of(Map.of(variable, value), dir))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aGuesserIsShutOutForAMinuteAndNobodyElse() {
        Login login = new Login(Password.of(GIVEN, dir), 0, () -> now);
        for (int guess = 0; guess < 10; guess++) {
            assertThat(login.accepts("guesser", "admin:" + guess)).isFalse();
        }

        assertThatThrownBy(() -> login.accepts("guesser", "admin:a:long:密码")).hasMessageContaining("Too many");
        assertThat(login.accepts("other", "admin:a:long:密码")).isTrue();
        now = now.plusSeconds(61);
        assertThat(login.accepts("guesser", "admin:a:long:密码")).isTrue();
    }

    @Test
    void aSessionEndsAfterTwelveHours() {
        Login login = new Login(Password.of(GIVEN, dir), 0, () -> now);
        String session = login.newSession();

        now = now.plus(Duration.ofHours(11));
        assertThat(login.hasSession(session)).isTrue();
        now = now.plus(Duration.ofHours(1));
        assertThat(login.hasSession(session)).isFalse();
    }
}
