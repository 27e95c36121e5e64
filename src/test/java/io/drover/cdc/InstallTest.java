package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code cdc install} and {@code uninstall}. */
class InstallTest {
    /** With a prefix, these are cut to the same name. */
    private static final String LONG = "a_name_that_leaves_no_room_for_any_prefix_on_any_engine_at_a1l";

    private static final String TWIN = LONG.replace('1', '2');

    @ParameterizedTest
    @MethodSource(Site.SOURCES)
    void everyKindOfTableIsCapturedAndUninstallLeavesNothing(TestServer server) throws SQLException {
        try (Site site = new Site(server)) {
            Scratch source = site.source;
            // Babelfish misnames or crashes on a derived table's column that is qualified by a name with these signs.
            String awkward = Site.isBabelfish(source) ? "a b" : "it's; a -- $$ :table";
            site.create("doomed", LONG, TWIN, source.quote(awkward));
            source.execute(
                    "CREATE TABLE lone (word varchar(20))",
                    "INSERT INTO lone VALUES ('a'), ('a'), ('b'), (NULL)",
                    "CREATE TABLE coded (code int NOT NULL UNIQUE, v varchar(10))",
                    "CREATE TABLE given (k int, v varchar(10))",
                    "CREATE TABLE clash (operation int, cdc_id int, v int, PRIMARY KEY (operation, cdc_id))");
            List<String> before = Site.tables(source);

            site.cdc("install", "--tables", "given", "--key", "k").expect(0);
            assertThat(Site.lower(site.cdc("install").expect(0).out()))
                    .contains("lone: installed", "given: unchanged")
                    .contains("coded: it has no primary key, so changes are recorded by code.")
                    .contains("given: it has no primary key, so changes are recorded by k.");
            List<String> triggers = site.triggers();
            assertThat(site.cdc("install", "--json")
                            .expect(0)
                            .json()
                            .get("jobs", 0, "tables")
                            .list())
                    .hasSameSizeAs(before)
                    .allMatch(table -> table.get("result").text().equals("skipped"));
            assertThat(site.triggers()).isEqualTo(triggers);

            site.cdc("drain").expect(0);
            source.execute(
                    "UPDATE lone SET word = 'b' WHERE word = 'a'",
                    "INSERT INTO lone VALUES (NULL), ('B')",
                    "INSERT INTO coded VALUES (1, 'x')",
                    "INSERT INTO given VALUES (1, 'x'), (1, 'y'), (NULL, 'z')",
                    "INSERT INTO clash VALUES (1, 2, 3)",
                    "UPDATE " + LONG + " SET id = 9 WHERE id = 1",
                    "DELETE FROM " + TWIN + " WHERE id = 2",
                    "UPDATE " + source.quote(awkward) + " SET v = 'z'");
            site.cdc("drain").expect(0);
            site.assertInStep("lone", "coded", "given", "clash", LONG, TWIN);
            assertThat(Site.tables(site.target))
                    .filteredOn(name -> !name.startsWith("drover_"))
                    .isEqualTo(before);
            assertThat(Site.rows(site.target, site.target.quote(awkward))).containsExactly("1|z", "2|z", "3|z");

            source.execute("DROP TABLE doomed");
            site.cdc("uninstall").expect(0);
            assertThat(site.triggers()).isEmpty();
            assertThat(Site.tables(source))
                    .isEqualTo(before.stream()
                            .filter(name -> !name.equals("doomed"))
                            .toList());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void theScriptsOfADryRunWorkInTheEnginesOwnClient(TestServer server, @TempDir Path dir) throws Exception {
        try (Site site = new Site(server)) {
            site.create("shared", "订单");
            Drover.project(dir, site.source, site.target, """
                    jobs:
                      - {name: one, mode: cdc, from: old, to: new}
                      - {name: two, mode: cdc, from: old, to: new, tables: [shared], target: steps, capture: rows}
                    """);
            String script = inFolder(dir, "install", "--dry-run").out();
            assertThat(Site.tables(site.source)).containsExactly("shared", "订单");
            assertThat(site.triggers()).isEmpty();

            Clients.runScript(site.source, Files.writeString(dir.resolve("install.sql"), script));
            assertThat(inFolder(dir, "install").out()).doesNotContain("installed");
            site.source.execute("UPDATE shared SET v = 'z'", "DELETE FROM 订单 WHERE id = 1");
            assertThat(site.source.rows("SELECT v FROM cdc_shared")).containsExactly("z", "z", "z");
            assertThat(site.source.rows("SELECT id, operation FROM cdc_订单")).containsExactly("1|D");

            script = inFolder(dir, "uninstall", "--dry-run").out();
            assertThat(site.triggers()).isNotEmpty();
            Clients.runScript(site.source, Files.writeString(dir.resolve("uninstall.sql"), script));
            assertThat(Site.tables(site.source)).containsExactly("shared", "订单");
            assertThat(site.triggers()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void itWaitsForAnOpenTransactionAndTheApplicationNeedsNoGrant(TestServer server) throws SQLException {
        try (Site site = new Site(server)) {
            site.create("t");
            String login = site.source.name();
            boolean isPostgres = server == TestServer.POSTGRES;
            site.source.execute(
                    "CREATE USER " + login + (isPostgres ? " PASSWORD 'pw'" : "@'127.0.0.1' IDENTIFIED BY 'pw'"),
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + login + (isPostgres ? "" : "@'127.0.0.1'"));
            try (Connection application =
                            DriverManager.getConnection(site.source.url().split("\\?", -1)[0], login, "pw");
                    Statement statement = application.createStatement()) {
                application.setAutoCommit(false);
                statement.execute("INSERT INTO t VALUES (4, 'early')");
                var install = CompletableFuture.supplyAsync(() -> site.cdc("install"));
                Await.until(
                        "the shadow table",
                        () -> Site.count(
                                        site.source,
                                        "information_schema.tables WHERE table_name = 'cdc_t' AND '" + login
                                                + "' IN (table_schema, table_catalog)")
                                == 1);
                site.source.execute("INSERT INTO t VALUES (5, 'beside')");
                assertThat(install).isNotDone();
                application.commit();
                install.join().expect(0);

                site.cdc("drain").expect(0);
                assertThat(statement.executeUpdate("UPDATE t SET v = 'z' WHERE id < 3"))
                        .isEqualTo(2);
                statement.execute("DELETE FROM t WHERE id = 3");
                statement.execute("INSERT INTO t VALUES (6, 'late')");
                application.commit();
                site.cdc("drain").expect(0);
                assertThat(Site.rows(site.target, "t")).containsExactly("1|z", "2|z", "4|early", "5|beside", "6|late");
            } finally {
                site.source.execute(
                        isPostgres
                                ? "DROP OWNED BY " + login + "; DROP USER " + login
                                : "DROP USER " + login + "@'127.0.0.1'");
            }
        }
    }

    @Test
    void tablesOfOneNameInTwoSchemasAreKeptApartAndNoWildcardCopiesAShadow() throws SQLException {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES);
                Scratch copy = TestServer.H2.scratch()) {
            site.source.execute("CREATE SCHEMA sales");
            site.create("t", "sales.t", "cdc_notes");
            site.start();
            site.source.execute("UPDATE t SET v = 'x'", "UPDATE sales.t SET v = 'y'");
            site.cdc("drain").expect(0);
            site.assertInStep("t", "sales.t", "cdc_notes");

            Drover.run(
                            "copy",
                            "--from",
                            site.source.url() + "&currentSchema=sales",
                            "--to",
                            copy.url(),
                            "--tables",
                            "sales.*")
                    .expect(0);
            assertThat(Site.tables(copy))
                    .filteredOn(name -> !name.startsWith("drover_"))
                    .containsExactly("t");

            assertThat(site.cdc("uninstall", "--tables", "t").expect(0).out())
                    .contains("t: removed", "Still captured: cdc_notes, sales.t.");
            assertThat(Site.count(site.source, "sales.cdc_t")).isEqualTo(3);
        }
    }

    @Test
    void namesThatDifferOnlyInTheirLastLegalByteAreKeptApart() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            String[] tables = {"t".repeat(62) + "a", "t".repeat(62) + "b", "表".repeat(20) + "甲", "表".repeat(20) + "乙"};
            site.create(tables);
            site.start();
            for (int i = 0; i < tables.length; i++) {
                site.source.execute("UPDATE " + tables[i] + " SET id = 1" + i + " WHERE id = 1");
            }
            site.cdc("drain").expect(0);
            site.assertInStep(tables);
            assertThat(site.triggers()).hasSize(4 * tables.length);
        }
    }

    @Test
    void oneRefusalInstallsNothing() throws SQLException {
        try (Site site = new Site(TestServer.POSTGRES)) {
            site.create("t");
            site.source.execute("CREATE TABLE docs (body json)", "CREATE TABLE log (at int)");
            assertThat(site.cdc("install", "--tables", "t,docs,log,tt", "--key", "body")
                            .expect(1)
                            .err())
                    .contains(
                            "docs: The key column body is json",
                            "log: ",
                            "the nearest name is t",
                            "Nothing was installed");
            assertThat(Site.tables(site.source)).containsExactly("docs", "log", "t");
        }
    }

    @ParameterizedTest
    @MethodSource(Site.SOURCES)
    void keysBecomeRowsOnRequestAndPendingChangesStay(TestServer server) {
        try (Site site = new Site(server)) {
            site.create("t");
            site.start();
            site.source.execute("DELETE FROM t WHERE id = 1");
            assertThat(site.cdc("drain", "--capture", "rows").expect(1).out())
                    .contains("the triggers keep only keys", "drover cdc install");

            // The table is never without triggers, so no delete escapes meanwhile.
            String script = site.cdc("install", "--capture", "rows", "--dry-run")
                    .expect(0)
                    .out();
            assertThat(script).doesNotContain("DROP TABLE");
            if (server == TestServer.POSTGRES) {
                assertThat(script)
                        .containsSubsequence("images = 1", "CREATE OR REPLACE FUNCTION")
                        .doesNotContain("DROP TRIGGER");
            } else {
                assertThat(script.lastIndexOf("CREATE TRIGGER"))
                        .isPositive()
                        .isLessThan(script.indexOf("DROP TRIGGER"));
            }
            site.start("--capture", "rows");
            site.assertInStep("t");
            site.source.execute("UPDATE t SET v = 'z' WHERE id = 2");
            assertThat(site.source.rows("SELECT id, operation, v FROM cdc_t ORDER BY id"))
                    .containsExactly("1|D|NULL", "2|U|z");
        }
    }

    static Drover.Outcome inFolder(Path dir, String... command) {
        return Drover.run(Stream.of(List.of("cdc"), List.of(command), List.of("--dir", dir.toString()))
                        .flatMap(List::stream)
                        .toArray(String[]::new))
                .expect(0);
    }
}
