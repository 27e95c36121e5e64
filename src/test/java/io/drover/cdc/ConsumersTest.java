package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import io.drover.testing.JsonNode;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Targets that come, fall behind, are restored and go. */
class ConsumersTest {
    @ParameterizedTest
    @MethodSource(Site.SOURCES)
    void aChangeIsKeptUntilEveryConsumerHasItAndTheLongestRetainIsOver(TestServer server) {
        try (Site site = new Site(server);
                Scratch slow = TestServer.H2.scratch()) {
            Scratch source = site.source;
            site.create("t");
            site.start("--retain", "0s");
            Site.cdc("drain", source, slow, "--retain", "1h").expect(0);

            source.execute("UPDATE t SET v = 'x'");
            Site.cdc("drain", source, slow, "--retain", "1h").expect(0);
            site.cdc("drain", "--retain", "0s").expect(0);
            assertThat(Site.count(source, "cdc_t"))
                    .as("all have them, and one retains them")
                    .isEqualTo(3);

            source.execute("UPDATE cdc_t SET operation_time = '2020-01-01 00:00:00'", "DELETE FROM t WHERE id = 1");
            source.execute("UPDATE cdc_t SET operation_time = '2020-01-01 00:00:00' WHERE operation = 'D'");
            site.cdc("drain", "--retain", "0s").expect(0);
            assertThat(source.rows("SELECT operation FROM cdc_t"))
                    .as("one lacks it")
                    .contains("D");
            JsonNode behind = site.cdc("status", "--json").json().get("tables").where("backlog", "1");
            assertThat(behind.get("lag_seconds").number()).isGreaterThan(86_400);
            assertThat(Site.lower(behind.get("consumer").text())).startsWith(slow.name());

            site.cdc("uninstall", "--consumer", "nobody").expect(2);
            site.cdc("uninstall", "--consumer", behind.get("consumer").text()).expect(0);
            site.cdc("drain", "--retain", "0s").expect(0);
            assertThat(Site.count(source, "cdc_t")).isZero();

            Site.cdc("drain", source, slow).expect(0);
            assertThat(Site.rows(slow, server == TestServer.H2 ? "t" : slow.quote("t")))
                    .containsExactly("2|x", "3|x");
        }
    }

    @Test
    void aTargetIsOverwrittenOnlyOnRequestAndMendedWhenItFallsBack(@TempDir Path dir) {
        try (Site site = new Site(TestServer.H2)) {
            site.create("t", "lost");
            site.target.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v varchar(10))", "INSERT INTO t VALUES (9, 'mine')");
            assertThat(site.cdc("drain").expect(2).err()).contains("run \"drover cdc install\" first");
            site.cdc("install").expect(0);

            assertThat(site.cdc("drain").expect(1).out()).contains("--replace");
            assertThat(site.cdc("drain").expect(1).out()).contains("--replace");
            assertThat(Site.rows(site.target, "t")).containsExactly("9|mine");
            assertThat(Site.byTable(site.status(), "state")).containsEntry("t", "failed");
            site.cdc("drain", "--replace").expect(0);
            site.assertInStep("t", "lost");

            Path backup = dir.resolve("backup.sql");
            site.target.execute("SCRIPT TO '" + backup + "'");
            site.source.execute("UPDATE t SET v = 'z'", "DELETE FROM t WHERE id = 1");
            site.cdc("drain", "--retain", "0s").expect(0);
            site.target.execute("DROP ALL OBJECTS", "RUNSCRIPT FROM '" + backup + "'", "DROP TABLE lost");
            site.cdc("drain").expect(0);
            site.assertInStep("t", "lost");

            site.target.execute("DROP ALL OBJECTS");
            site.cdc("drain").expect(0);
            site.assertInStep("t", "lost");
            assertThat(site.status()).hasSize(2);

            Drover.project(
                    dir, site.source, site.target, "jobs: [{name: j, mode: cdc, from: old, to: new, where: id <> 2}]");
            site.source.execute("UPDATE lost SET v = 'x'");
            Drover.run("cdc", "drain", "--dir", dir.toString(), "j").expect(0);
            assertThat(Site.rows(site.target, "lost")).contains("1|x", "3|x").doesNotContain("2|x");
            site.cdc("drain").expect(0);
            site.assertInStep("lost");

            site.cdc("uninstall").expect(0);
            site.source.execute("UPDATE lost SET v = 'y'");
            site.start();
            site.assertInStep("t", "lost");
        }
    }

    @Test
    void aRejectedRowIsListedAndArrivesOnRetry(@TempDir Path dir) {
        try (Site site = new Site(TestServer.MARIADB, TestServer.POSTGRES)) {
            site.create("t");
            site.target.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v varchar(10) CONSTRAINT fussy CHECK (v <> 'bad'))");
            String folder =
                    Drover.project(dir, site.source, site.target, "jobs: [{name: j, mode: cdc, from: old, to: new}]");
            site.start();
            site.source.execute("UPDATE t SET v = 'bad' WHERE id = 1", "UPDATE t SET v = 'good' WHERE id = 2");

            site.cdc("drain").expect(3);
            assertThat(Site.rows(site.target, "t")).containsExactly("1|a", "2|good", "3|c");
            assertThat(Site.byTable(site.status(), "rejected")).containsEntry("t", "1");
            assertThat(Drover.run("rejects", "list", "--dir", folder).expect(0).out())
                    .contains("id", "1", "fussy");

            site.target.execute("ALTER TABLE t DROP CONSTRAINT fussy");
            assertThat(Drover.run("rejects", "retry", "--from", site.source.url(), "--to", site.target.url())
                            .expect(1)
                            .out())
                    .contains("cdc drain");
            Drover.run("rejects", "retry", "--dir", folder).expect(0);
            site.assertInStep("t");
            assertThat(site.atTarget("rejects", "list").out()).contains("No rows are rejected.");
        }
    }
}
