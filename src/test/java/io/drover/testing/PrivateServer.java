package io.drover.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;

/** A PostgreSQL or MariaDB server that one test owns, and so may crash. It has one empty database. */
public final class PrivateServer implements AutoCloseable {
    private static final String SCRIPT = "src/test/resources/io/drover/testing/private-server.sh";

    private final Process keeper;
    private final BufferedReader answers;
    private final Writer orders;
    private final String url;

    public PrivateServer(TestServer kind) throws IOException, SQLException {
        keeper = new ProcessBuilder("bash", SCRIPT, kind.name().toLowerCase(Locale.ROOT)).start();
        answers = keeper.inputReader(StandardCharsets.UTF_8);
        orders = keeper.outputWriter(StandardCharsets.UTF_8);
        String admin = answer();
        try (Connection connection = DriverManager.getConnection(admin);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE own" + (kind.isMySqlFamily() ? " CHARACTER SET utf8mb4" : ""));
        }
        url = admin.replaceFirst("/\\w+\\?", "/own?");
    }

    public String url() {
        return url;
    }

    /** Ends it without a clean shutdown. */
    public void crash() throws IOException {
        order("crash");
    }

    /** Starts it again on the same port and data, and waits until it has recovered. */
    public void start() throws IOException {
        order("start");
        Await.until("the server's recovery", () -> {
            try (Connection connection = DriverManager.getConnection(url)) {
                return connection.isValid(0);
            } catch (SQLException notYet) {
                Await.pause(100);
                return false;
            }
        });
    }

    private void order(String line) throws IOException {
        orders.write(line + "\n");
        orders.flush();
        answer();
    }

    private String answer() throws IOException {
        String line = answers.readLine();
        if (line == null) {
            throw new IOException(new String(keeper.getErrorStream().readAllBytes(), StandardCharsets.UTF_8));
        }
        return line;
    }

    @Override
    public void close() throws IOException {
        orders.close();
        keeper.onExit().join();
    }
}
