package io.drover.demo;

import io.drover.dialect.Database;
import io.drover.dialect.Sql;
import io.drover.model.DroverException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** A tour of the real commands, on two H2 databases in memory and a temporary folder. */
public final class Demo {
    private static final String LOWER_CASE = ";DATABASE_TO_LOWER=TRUE";

    private final PrintWriter out;
    private final ToIntFunction<List<String>> drover;
    private final String id = UUID.randomUUID().toString();

    /** The function runs a command line and gives its exit status. */
    public Demo(PrintWriter out, ToIntFunction<List<String>> drover) {
        this.out = out;
        this.drover = drover;
    }

    public void play() throws IOException, SQLException {
        Path dir = Files.createTempDirectory("drover-demo");
        Path yaml = dir.resolve("drover.yaml");
        // A database in memory lasts as long as a session to it does.
        try (Database old = Database.open("old", url("old"), null, null);
                Database fresh = Database.open("new", url("new"), null, null);
                Connection source = old.session();
                Connection target = fresh.session()) {
            Sql.execute(source, resource("shop.sql"));
            Files.writeString(
                    yaml, resource("drover.yaml").replace("OLD_URL", url("old")).replace("NEW_URL", url("new")));
            copyAct(dir, target);
            rejectAct(dir, source, target);
            syncAct(dir, source, target);
            cdcAct(dir, source, target);
            new MigrateAct(this, out).play(url("legacy") + LOWER_CASE, url("modern") + LOWER_CASE);
            say("Next, try your own: ./drover plan --from JDBC_URL --to JDBC_URL");
        } finally {
            Files.deleteIfExists(yaml);
            Files.delete(dir);
        }
    }

    private void copyAct(Path dir, Connection target) throws SQLException {
        say("The source is a small shop with awkward names and values. First see what a copy would do:");
        run(dir, 0, "plan --from old --to new --tables order-line");
        say("Now copy the whole database, with its keys, indexes and counters:");
        run(dir, 0, "copy --from old --to new");
        show(target, "SELECT \"select\", \"单价\" FROM \"订单 明细\" ORDER BY 1");
    }

    private void rejectAct(Path dir, Connection source, Connection target) throws IOException, SQLException {
        say("A job in drover.yaml can rename, map and add columns:");
        out.println(resource("drover.yaml")
                .substring(resource("drover.yaml").indexOf("jobs:"))
                .indent(4)
                .stripTrailing());
        run(dir, 3, "run --once people");
        say("One row had a value that the map lacks. Nothing was guessed, and the others arrived:");
        run(dir, 0, "rejects list");
        say("Mend it at the source (UPDATE customer SET sex = 2 WHERE id = 3), and try again:");
        Sql.execute(source, "UPDATE \"customer\" SET \"sex\" = 2 WHERE \"id\" = 3");
        run(dir, 0, "rejects retry people");
        show(target, "SELECT \"id\", \"full_name\", \"sex\", \"origin\" FROM \"people\" ORDER BY 1");
        run(dir, 0, "status");
    }

    private void syncAct(Path dir, Connection source, Connection target) throws IOException, SQLException {
        String lines = " --from old --to new --tables order-line";
        say("Now the source moves on. A dry run shows how, and a sync writes only those rows:");
        Sql.execute(source, resource("changes.sql"));
        run(dir, 0, "sync --dry-run" + lines);
        run(dir, 0, "sync" + lines);
        say("Verify reads every row of both sides, and would name any that differ:");
        run(dir, 0, "verify" + lines);
        say("With \"history: true\" a sync keeps each version. Run such a job, rename a customer, and run it again:");
        run(dir, 0, "sync versions");
        Sql.execute(source, "UPDATE \"customer\" SET \"name\" = '客户乙' WHERE \"id\" = 1");
        run(dir, 0, "sync versions");
        show(target, "SELECT * FROM \"customer_history\" WHERE \"id\" = 1 ORDER BY \"valid_from\"");
    }

    private void cdcAct(Path dir, Connection source, Connection target) throws SQLException {
        String ends = " --from old --to new --tables customer,order-line";
        say("For a live source, triggers capture each change. Install them, and make the first copy:");
        run(dir, 0, "cdc install" + ends);
        run(dir, 0, "cdc drain" + ends);
        say(
                "The shop goes on selling. The changes wait in shadow tables until a drain, or \"cdc follow\", applies them:");
        Sql.execute(source, "UPDATE \"order-line\" SET \"amount\" = 99 WHERE \"line no\" < 4");
        run(dir, 0, "cdc status" + ends);
        say("On cut-over night, one command applies the rest and proves that the switch is safe:");
        run(dir, 0, "cdc cutover" + ends);
        show(target, "SELECT \"line no\", \"amount\" FROM \"order-line\" WHERE \"line no\" < 4 ORDER BY 1");
    }

    void run(Path dir, int expectedStatus, String command) {
        out.println();
        out.println("$ ./drover " + command);
        int status = drover.applyAsInt(Stream.concat(Stream.of(command.split(" ")), Stream.of("--dir", dir.toString()))
                .toList());
        if (status != expectedStatus) {
            throw new DroverException("The demo stopped: \"" + command + "\" ended with status " + status + ".");
        }
    }

    void show(Connection target, String query) throws SQLException {
        out.println();
        out.println("new> " + query);
        Sql.query(target, query)
                .forEach(row ->
                        out.println("  " + String.join(" | ", row.values().values())));
    }

    void say(String text) {
        out.println();
        out.println("# " + text);
    }

    private String url(String name) {
        return "jdbc:h2:mem:" + name + "-" + id.substring(0, 8);
    }

    static String resource(String name) throws IOException {
        try (InputStream file = Objects.requireNonNull(Demo.class.getResourceAsStream(name))) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
