package io.drover.console;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.Proxy;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The one service that all tests of the console look at, in a JVM of its own. Its job {@code live} follows the table
 * {@code item}, {@code notes} syncs {@link #ODD_TABLE} and rejects {@link #MARKUP}, and {@code remote} follows through
 * {@link #link}. It is given a secret in each way that it can be.
 */
final class Served implements AutoCloseable {
    static final String MARKUP = "<img src=/icon.svg onload=alert(1)>";
    static final String ODD_TABLE = "<b>\"备注\\";

    /** Each secret starts with this. */
    static final String SECRET = "s3cr3t";

    private static final Pattern ANNOUNCEMENT =
            Pattern.compile("console is at (http://127.0.0.1:\\d+)/ .* is in (.+)\\n");

    private static final String JOBS = """
              far: {url: "%s", password: s3cr3t-of-connection}
            jobs:
              - {name: live, mode: cdc, from: old, to: new, tables: [item]}
              - {name: notes, mode: sync, from: old, to: new, tables: ["<b>*"], columns: {note: {type: "varchar(9)"}}}
              - {name: remote, mode: cdc, from: far, to: new, tables: [depot]}
            """;

    private static final String ROUTES = """
            <routes xmlns="http://camel.apache.org/schema/xml-io">
              <route id="hook">
                <from uri="quartz:hook?cron=0+0+0+1+1+?+2099&amp;job.apiToken={{api.token}}"/>
                <setHeader name="Authorization"><constant>Bearer {{api.token}}</constant></setHeader>
                <to uri="log:{{webhook.path}}"/>
                <to uri="bean:old?method=toString&amp;bean.password=s3cr3t-written-out&amp;lazyStartProducer=true"/>
              </route>
            </routes>
            """;

    final Scratch source = TestServer.POSTGRES.scratch();
    final Scratch target = TestServer.POSTGRES.scratch();
    final Proxy link = new Proxy(source);
    final Path dir = Files.createTempDirectory("drover-console");
    final String url;
    final Path passwordFile;
    final String password;
    private final Process process;

    private Served() throws IOException {
        String odd = source.quote(ODD_TABLE);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY)",
                "CREATE TABLE depot (id int PRIMARY KEY)",
                "CREATE TABLE " + odd + " (id int PRIMARY KEY, note text)",
                "INSERT INTO item VALUES (1)",
                "INSERT INTO " + odd + " VALUES (1, 'fits'), (2, '" + MARKUP + "')");
        Drover.project(dir, source, target, JOBS.formatted(link.url()));
        Files.writeString(dir.resolve("application.properties"), "api.token=s3cr3t-token\nwebhook.path=s3cr3t-path\n");
        Files.writeString(Files.createDirectory(dir.resolve("routes")).resolve("hook.xml"), ROUTES);
        Drover.run("cdc", "install", "live", "remote", "--dir", dir.toString()).expect(0);

        List<String> options =
                List.of("-Dtrust.store.pin=s3cr3t-of-jvm", "-Ddrover.sample.millis=300", "-Ddrover.connect.seconds=2");
        this.process = Drover.start(
                Files.createFile(dir.resolve("log")), options, "run", "--dir", dir.toString(), "--console", "0");
        Await.until(this::log, () -> log().contains("Drover is running") || !process.isAlive());
        Matcher announcement = ANNOUNCEMENT.matcher(log());
        if (!announcement.find()) {
            throw new AssertionError("The console did not start:\n" + log());
        }
        this.url = announcement.group(1);
        this.passwordFile = Path.of(announcement.group(2));
        this.password = Files.readString(passwordFile).strip();
    }

    Client stranger() {
        return new Client(url, List.of());
    }

    Client admin() {
        return stranger().as("admin", password);
    }

    String log() {
        try {
            return Files.readString(dir.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        link.close();
        source.close();
        target.close();
        try (Stream<Path> files = Files.walk(dir)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }

    /** Hands the service to a test's constructor. JUnit closes it after the last test. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Served.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(Served.class, ReflectionSupport::newInstance, Served.class);
        }
    }
}
