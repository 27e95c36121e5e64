package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.Proxy;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing writes to a table that a cut-over has made live. */
class LiveDatabaseTest {
    private static final String REFUSAL = "cdc cutover --undo";

    @Test
    void aLiveTableStaysProtectedUnderANewName(@TempDir Path dir) {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.MARIADB)) {
            site.create("t");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute(
                    "UPDATE t SET v = 'live'", "ALTER TABLE t RENAME TO orders", "CREATE TABLE t LIKE orders");
            String folder = Drover.project(dir, site.source, site.target, """
                    jobs:
                      - {name: a, mode: sync, from: old, to: new, tables: [t], target: orders}
                    """);

            assertThat(Drover.run("run", "--once", "--replace", "--dir", folder)
                            .expect(1)
                            .out())
                    .contains("under a new name", REFUSAL);
            assertThat(Site.rows(site.target, "orders")).containsExactly("1|live", "2|live", "3|live");

            site.cdc("cutover", "--undo").expect(0);
            Drover.run("run", "--once", "--dir", folder).expect(0);
            assertThat(Site.rows(site.target, "orders")).isEqualTo(Site.rows(site.source, "t"));
        }
    }

    @ParameterizedTest(name = "to {0}")
    @EnumSource(names = {"MARIADB", "POSTGRES", "SQLSERVER", "MYSQL"})
    void everyModeIsRefusedUntilTheCutoverIsUndone(TestServer server, @TempDir Path dir) throws IOException {
        try (Site site = new Site(TestServer.POSTGRES, server);
                Proxy otherUrl = new Proxy(site.source)) {
            site.create("t");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute("UPDATE t SET v = 'live' WHERE id = 1", "INSERT INTO t VALUES (4, 'live')");
            List<String> live = Site.rows(site.target, "t");
            site.cdc("uninstall").expect(0);
            site.cdc("install").expect(0);
            site.source.execute("UPDATE t SET v = 'late' WHERE id = 2");

            for (String command : List.of(
                    "copy --replace",
                    "copy --shard 0/1",
                    "sync --replace",
                    "verify --repair",
                    "rejects retry",
                    "cdc drain --replace",
                    "cdc cutover")) {
                Drover.Outcome outcome = Drover.run(Stream.concat(
                                Stream.of(command.split(" ")),
                                Stream.of("--from", otherUrl.url(), "--to", site.target.url()))
                        .toArray(String[]::new));
                assertThat(outcome.status()).as(command).isIn(1, 3);
                assertThat(outcome.toString()).as(command).contains(REFUSAL);
            }
            String folder = Drover.project(dir, site.source, site.target, """
                    jobs:
                      - {name: a, mode: incremental, from: old, to: new, watermark: id}
                      - {name: b, mode: migrate, from: old, to: new, query: "select * from t", target: t, key: [id]}
                      - {name: c, from: old, to: new, load: append}
                      - {name: d, mode: sql, to: new, sql: "delete from t"}
                      - {name: e, mode: sql, to: new, sql: ["create table u (id int)", "insert into u select id from t"]}
                    """);
            assertThat(Drover.run("run", "--once", "--replace", "--dir", folder, "--json")
                            .expect(1)
                            .json()
                            .get("jobs")
                            .list())
                    .extracting(job -> job.get("result").text())
                    .containsExactly("failed", "failed", "failed", "failed", "done");
            assertThat(Site.rows(site.target, "t")).isEqualTo(live);

            site.cdc("cutover", "--undo").expect(0);
            site.cdc("drain", "--replace").expect(0);
            site.assertInStep("t");
        }
    }

    @Test
    void aStrayCopyLeavesTheSequences() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            site.create("t");
            site.source.execute("CREATE SEQUENCE ticket MAXVALUE 999 CYCLE", "SELECT setval('ticket', 10)");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute("SELECT setval('ticket', 50)");

            Drover.copy(site.source, site.target).expect(1);

            assertThat(site.target.rows("SELECT nextval('ticket')")).containsExactly("51");
        }
    }

    @Test
    void anotherDefaultSchemaFindsTheCutover(@TempDir Path dir) throws IOException {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            site.source.execute("CREATE SCHEMA app", "CREATE TABLE app.t (id int PRIMARY KEY)");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute("INSERT INTO app.t VALUES (1)", "CREATE SCHEMA etl");

            for (String schema : List.of("etl", "app")) {
                String to = site.target.url() + "&currentSchema=" + schema;
                assertThat(Drover.run("sync", "--from", site.source.url(), "--to", to)
                                .expect(1)
                                .toString())
                        .contains(REFUSAL);
            }
            site.target.execute("CREATE TABLE etl.t (id int)");
            String etl = site.target.url() + "&currentSchema=etl";
            assertThat(runSql(dir, etl, "delete from app.t").expect(1).toString())
                    .contains(REFUSAL);
            runSql(dir, etl, "delete from t").expect(0);

            String user = site.target.name();
            site.target.execute(
                    "CREATE USER " + user + " PASSWORD 'p'",
                    "GRANT ALL ON SCHEMA app, etl TO " + user,
                    "GRANT ALL ON ALL TABLES IN SCHEMA app, etl TO " + user);
            try {
                String limited = etl.replaceFirst("\\?.*", "?currentSchema=etl&password=p&user=" + user);
                assertThat(Drover.run("sync", "--from", site.source.url(), "--to", limited)
                                .expect(1)
                                .toString())
                        .contains("cannot read public.drover_memo");
            } finally {
                site.target.execute("DROP OWNED BY " + user, "DROP USER " + user);
            }
            assertThat(site.target.rows("SELECT id FROM app.t")).containsExactly("1");
        }
    }

    private static Drover.Outcome runSql(Path dir, String url, String statement) throws IOException {
        Files.writeString(
                dir.resolve("drover.yaml"),
                "connections: {new: {url: \"%s\"}}\njobs: [{name: s, mode: sql, to: new, sql: \"%s\"}]"
                        .formatted(url, statement));
        return Drover.run("run", "--once", "--dir", dir.toString());
    }

    @Test
    void aCutoverThroughAnotherDatabaseIsFoundFromTheTablesOwn(@TempDir Path dir) {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.MARIADB);
                Scratch other = TestServer.MARIADB.scratch()) {
            site.create("t");
            Drover.project(
                    dir,
                    site.source,
                    other,
                    "jobs: [{name: a, mode: cdc, from: old, to: new, tables: [t], target: %s.t}]"
                            .formatted(site.target.name()));
            InstallTest.inFolder(dir, "install");
            InstallTest.inFolder(dir, "cutover");
            site.target.execute("INSERT INTO t VALUES (4, 'live')");
            String[] sync = Drover.arguments("sync", site.source, site.target);

            assertThat(Drover.run(sync).expect(1).toString()).contains(REFUSAL);
            assertThat(Site.count(site.target, "t")).isEqualTo(4);

            InstallTest.inFolder(dir, "cutover", "--undo");
            Drover.run(sync).expect(0);
        }
    }

    @Test
    void aConnectionToAnotherDatabaseOfTheServerFindsTheCutover(@TempDir Path dir) throws IOException {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.MARIADB);
                Scratch other = TestServer.MARIADB.scratch()) {
            site.create("t");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute("DELETE FROM t");
            String folder = Drover.project(
                    dir,
                    site.source,
                    other,
                    "jobs: [{name: a, mode: sync, from: old, to: new, tables: [t], target: %s.t}]"
                            .formatted(site.target.name()));

            assertThat(Drover.run("sync", "--dir", folder).expect(1).toString()).contains(REFUSAL);
            assertThat(runSql(dir, other.url(), "insert into %s.t values (9, 'x')".formatted(site.target.name()))
                            .expect(1)
                            .toString())
                    .contains(REFUSAL);

            assertThat(Site.count(site.target, "t")).isZero();
        }
    }

    @Test
    void theParentOfALiveTableIsNeitherReplacedNorDeletedWithItsChildren(@TempDir Path dir) throws IOException {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.MARIADB)) {
            site.source.execute(
                    "CREATE TABLE parent (id int PRIMARY KEY)",
                    "CREATE TABLE child (id int PRIMARY KEY, parent_id int REFERENCES parent ON DELETE CASCADE)");
            site.start();
            site.cdc("cutover", "--tables", "child").expect(0);
            site.target.execute("INSERT INTO parent VALUES (1)", "INSERT INTO child VALUES (1, 1)");

            assertThat(Drover.copy(site.source, site.target, "--tables", "parent", "--replace")
                            .expect(1)
                            .toString())
                    .contains("a live table refers to it");
            String folder = Drover.project(
                    dir,
                    site.source,
                    site.target,
                    "jobs: [{name: a, mode: migrate, from: old, to: new, query: select 1 as id, target: parent, load: delete}]");
            assertThat(Drover.run("run", "--once", "--dir", folder).expect(1).toString())
                    .contains("would cascade to a live table");
            site.target.execute("CREATE PROCEDURE wipe() DELETE FROM child");
            for (String statement : List.of(
                    "delete from parent",
                    "replace into parent values (1)",
                    "call wipe()",
                    "drop database " + site.target.name())) {
                assertThat(runSql(dir, site.target.url(), statement).expect(1).toString())
                        .contains(REFUSAL);
            }
            assertThat(site.target.rows("SELECT id FROM child")).containsExactly("1");

            assertThat(site.target.rows("SELECT id FROM parent")).containsExactly("1");

            site.source.execute("INSERT INTO parent VALUES (1), (2)");
            Drover.run(Drover.arguments("sync", site.source, site.target, "--tables", "parent"))
                    .expect(0);
            assertThat(site.target.rows("SELECT id FROM parent ORDER BY id")).containsExactly("1", "2");
        }
    }

    @Test
    void aStatementThatMayWriteALiveTableThroughAnotherObjectIsRefused(@TempDir Path dir) throws IOException {
        try (Site site = new Site(TestServer.MARIADB, TestServer.POSTGRES)) {
            site.create("t", "events");
            site.target.execute(
                    "CREATE TABLE events (id int PRIMARY KEY, v varchar(10)) PARTITION BY RANGE (id)",
                    "CREATE TABLE low PARTITION OF events DEFAULT");
            site.start();
            site.cdc("cutover").expect(0);
            site.target.execute(
                    "CREATE VIEW seen AS SELECT * FROM t",
                    "CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM t'",
                    "CREATE FUNCTION on_write() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM t; RETURN NULL; END'",
                    "CREATE TABLE batch (id int PRIMARY KEY)",
                    "CREATE TABLE line (id int REFERENCES batch ON DELETE CASCADE)",
                    "CREATE TRIGGER passes_on AFTER DELETE ON line EXECUTE FUNCTION on_write()",
                    "CREATE TABLE ruled (id int)",
                    "CREATE RULE instead AS ON INSERT TO ruled DO INSTEAD DELETE FROM t",
                    "CREATE TABLE base (id int)",
                    "ALTER TABLE t INHERIT base");

            Map<String, String> causes = Map.of(
                    "delete from seen",
                    "the view seen",
                    "select wipe()",
                    "the function wipe",
                    "delete from line",
                    "line's trigger passes_on",
                    "delete from batch",
                    "line's trigger passes_on",
                    "insert into ruled values (1)",
                    "ruled's rule instead",
                    "delete from base",
                    "base's inheritance by t",
                    "do 'begin perform wipe(); end'",
                    "dynamic SQL",
                    "truncate low",
                    "events has been live",
                    "do $$ begin execute 'delete from ' || chr(116); end $$",
                    "dynamic SQL");
            for (var refused : causes.entrySet()) {
                assertThat(runSql(dir, site.target.url(), refused.getKey())
                                .expect(1)
                                .toString())
                        .contains(refused.getValue(), REFUSAL);
            }

            runSql(dir, site.target.url(), "insert into batch select id from seen -- execute nightly")
                    .expect(0);
            assertThat(Site.count(site.target, "batch")).isEqualTo(3);
            site.assertInStep("t");
        }
    }

    @Test
    void aRehearsalWithTheWayBackIsUndoneAsTheManualSays() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.MARIADB)) {
            site.create("t");
            site.start();
            site.cdc("cutover", "--reverse").expect(0);
            assertThat(site.cdc("cutover", "--reverse").expect(0).out()).contains("The switch is safe.");
            site.source.execute("INSERT INTO t VALUES (5, 'unseen')");
            assertThat(site.cdc("cutover", "--reverse").expect(3).toString()).contains("NOT safe", REFUSAL);
            site.target.execute("UPDATE t SET v = 'tried' WHERE id = 1", "INSERT INTO t VALUES (4, 'tried')");

            site.cdc("cutover", "--undo").expect(0);
            Drover.run("cdc", "uninstall", "--from", site.target.url()).expect(0);
            site.start();

            site.assertInStep("t");
        }
    }

    @Test
    void aWayBackThatIsOpenForSomeTablesIsOpenedForTheRest() {
        try (Site site = new Site(TestServer.H2)) {
            site.create("t", "u");
            site.start();
            site.cdc("cutover", "--tables", "t", "--reverse").expect(0);
            site.source.execute("DELETE FROM u WHERE id = 1");

            site.cdc("cutover", "--reverse").expect(0);

            assertThat(site.triggers()).isEmpty();
            site.target.execute("DELETE FROM t WHERE id = 2", "DELETE FROM u WHERE id = 2");
            Site.cdc("drain", site.target, site.source).expect(0);
            assertThat(Site.rows(site.source, "t")).containsExactly("1|a", "3|c");
            assertThat(Site.rows(site.source, "u")).containsExactly("3|c");
        }
    }

    /** Commit d32f76d left no mark and no record of sources, and a checkpoint of four parts. */
    @Test
    void aCutoverOfTheFormerReleaseProtectsItsTables() {
        try (Site site = new Site(TestServer.H2)) {
            site.create("t");
            site.start();
            site.cdc("cutover", "--reverse").expect(0);
            site.target.execute(
                    "DELETE FROM drover_memo WHERE memo_name <> 'cdc'",
                    "UPDATE drover_memo SET memo = '[\"consumer\", 1, \"spec\", {}]'",
                    "INSERT INTO t VALUES (4, 'live')");
            String[] sync = Drover.arguments("sync", site.source, site.target, "--replace");

            assertThat(Drover.run(sync).expect(1).toString()).contains(REFUSAL);
            Site.cdc("drain", site.target, site.source).expect(0);
            assertThat(Site.count(site.source, "t")).isEqualTo(4);
            site.cdc("install").expect(0);
            assertThat(site.cdc("drain", "--replace").expect(1).toString()).contains(REFUSAL);

            site.cdc("cutover", "--undo").expect(0);
            Drover.run(sync).expect(0);
        }
    }

    @Test
    void aFollowerEndsByItselfAndAnotherDoesNotBegin(@TempDir Path dir) throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, dir)) {
            rig.source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            rig.configure("tables: [t]").install().ownScheduler();
            var follower =
                    CompletableFuture.supplyAsync(() -> rig.run("cdc", "follow"), task -> new Thread(task).start());
            Await.until(
                    "the first copy", () -> Site.count(rig.source, "drover_schedule WHERE stage = 'FOLLOWING'") == 1);

            rig.run("cdc", "cutover").expect(0);
            rig.source.execute("DELETE FROM t");

            Await.until("the follower's end", follower::isDone);
            assertThat(follower.join().expect(0).err()).contains(REFUSAL);
            assertThat(rig.run("cdc", "follow").expect(1).err()).contains(REFUSAL);
            assertThat(rig.target.rows("SELECT id FROM t")).containsExactly("1");
        }
    }

    /** The process lives on for its other job, as the service would. */
    @Test
    void aFollowerThatWaitsGoesOnOnceTheCutoverIsUndone(@TempDir Path dir) throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, dir)) {
            rig.source.execute("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE u (id int PRIMARY KEY)");
            rig.configure("tables: [t]", "tables: [u]").install().follow();
            Await.until(
                    "the first copies", () -> Site.count(rig.source, "drover_schedule WHERE stage = 'FOLLOWING'") == 2);
            rig.run("cdc", "cutover", "job0").expect(0);
            rig.target.execute("INSERT INTO t VALUES (7)");
            rig.source.execute("INSERT INTO t VALUES (1)", "INSERT INTO u VALUES (1)");
            rig.awaitEqual("u");
            assertThat(rig.target.rows("SELECT id FROM t")).containsExactly("7");

            rig.run("cdc", "cutover", "--undo", "job0").expect(0);

            rig.awaitEqual("t");
        }
    }

    @Test
    void aWriteThatWasUnderWayCannotCommitAfterTheCutover() throws IOException {
        try (Site site = new Site(TestServer.H2, TestServer.POSTGRES);
                Proxy proxy = new Proxy(site.target)) {
            site.create("t");
            site.start();
            site.source.execute("UPDATE t SET v = 'stale' WHERE id = 1");
            Proxy.Trap write = proxy.trap(Proxy.Side.BEFORE, Proxy.nth(1, "stale"));
            var drain = CompletableFuture.supplyAsync(
                    () -> Drover.run("cdc", "drain", "--from", site.source.url(), "--to", proxy.url()),
                    task -> new Thread(task).start());
            Await.until("the write", () -> write.isSprung() || drain.isDone());
            // The drain keeps its claim, and seems to have no backlog and no difference left.
            site.target.execute("UPDATE \"T\" SET \"V\" = 'stale' WHERE \"ID\" = 1");
            site.source.execute("DELETE FROM cdc_t");

            site.cdc("cutover").expect(0);
            site.target.execute("UPDATE \"T\" SET \"V\" = 'live' WHERE \"ID\" = 1");
            proxy.release();

            drain.join().expect(1);
            assertThat(site.target.row("SELECT \"V\" FROM \"T\" WHERE \"ID\" = 1"))
                    .isEqualTo("live");
        }
    }

    @Test
    void eachCutoverOfARoundTripProtectsItsTargetAlone() {
        try (Site site = new Site(TestServer.H2)) {
            site.create("t", "left_out");
            site.start("--tables", "t");
            site.cdc("cutover", "--tables", "t", "--reverse").expect(0);
            site.target.execute("INSERT INTO t VALUES (4, 'new')");
            assertThat(Drover.copy(site.source, site.target, "--replace")
                            .expect(1)
                            .out())
                    .contains(REFUSAL);
            site.assertInStep("left_out");

            Site.cdc("cutover", site.target, site.source, "--tables", "t", "--reverse")
                    .expect(0);
            site.source.execute("INSERT INTO t VALUES (5, 'old again')");
            assertThat(Drover.copy(site.target, site.source, "--tables", "t", "--replace")
                            .expect(1)
                            .out())
                    .contains(REFUSAL);
            site.cdc("drain", "--tables", "t").expect(0);
            assertThat(Site.count(site.target, "t")).isEqualTo(5);

            // The triggers have left the database that this names as its source.
            Site.cdc("cutover", site.target, site.source, "--undo").expect(0);
            Drover.run(Drover.arguments("sync", site.target, site.source, "--tables", "t"))
                    .expect(0);
            assertThat(Site.count(site.source, "t")).isEqualTo(5);
        }
    }
}
