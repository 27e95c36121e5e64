package io.drover.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Maps, scripts and routes give the same rows in every mode. */
class EditsTest extends Folder {

    private static final String ROUTE = """
            <routes>
              <route id="edit">
                <from uri="direct:edit"/>
                <setHeader name="size"><simple>${body.size}</simple></setHeader>
                %s
              </route>
            </routes>""";

    private static final String EACH_ROW = """
            <split>
              <simple>${body}</simple>
              <script><simple>${body.put('TAG', ${body[NAME]})}</simple></script>
              <filter><simple>${body[NAME]} == 'routed!'</simple><script><simple>${body.put('DroverSkip', 'true')}</simple></script></filter>
              <filter><simple>${body[NAME]} == 'count!'</simple><script><simple>${body.put('DroverReject', ${header.size})}</simple></script></filter>
            </split>""";

    private void people(String steps) throws IOException {
        open(TestServer.H2, TestServer.H2);
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, name varchar(20), sex int, hidden boolean, version int)",
                "INSERT INTO t VALUES (1, '   a   ', 1, FALSE, 1), (2, 'b', NULL, FALSE, 1), (3, 'c', 9, TRUE, 1), (4, 'routed', 2, FALSE, 1)");
        target.execute(
                "CREATE TABLE t (id int PRIMARY KEY, name varchar(3) NOT NULL, sex varchar(1), title varchar(9), tag varchar(9))");
        Files.writeString(Files.createDirectories(dir.resolve("routes")).resolve("edit.xml"), ROUTE.formatted(steps));
    }

    private void job(String mode) {
        jobs("name: main, tables: t, " + mode
                + ", drop: [hidden, version], via: \"direct:edit\", columns: {sex: {map: {1: 男, 2: 女}}, tag: {value: null}},"
                + " script: \"if (hidden) skip(); name = name.trim() + '!'; title = sex && sex + id\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "load: replace",
                "mode: sync",
                "mode: incremental, watermark: version, reconcile: 0s",
                "mode: cdc",
                "mode: migrate"
            })
    void everyModeWritesTheSameRowsAndVerifyAgrees(String mode) throws IOException {
        people(EACH_ROW);
        job(mode);
        if (mode.endsWith("cdc")) {
            drover("cdc", "install").expect(0);
        }
        run().expect(0);
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a!|男|男1|a!", "2|b!|NULL|NULL|b!");

        source.execute(
                "UPDATE t SET name = 'z', sex = 2, version = 2 WHERE id = 1",
                "UPDATE t SET hidden = TRUE, version = 2 WHERE id = 2");
        run().expect(0);

        // Only a migration never deletes.
        assertThat(target.rows("SELECT * FROM t WHERE id <> " + (mode.endsWith("migrate") ? 2 : 0)))
                .containsExactly("1|z!|女|女1|z!");
        drover("verify").expect(0);
        target.execute("UPDATE t SET tag = 'x'");
        assertThat(drover("verify").expect(3).out()).contains("TAG is 'x', not 'z!'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"load: replace", "mode: sync"})
    void aRouteGetsBatchesAndMayRejectARow(String mode) throws IOException {
        people(EACH_ROW);
        source.execute("INSERT INTO t VALUES (5, 'count', 1, FALSE, 1)");
        job(mode);
        assertThat(drover("run", "--once", "--preview", "1").expect(0).out())
                .contains("a!")
                .doesNotContain("b!");
        assertThat(counts(run(3), "written", "skipped", "rejected")).isEqualTo("written 2, skipped 2, rejected 1");
        assertThat(rejects()).containsExactly("ID=5 : the route direct:edit rejected it: 4");
    }

    @Test
    void aRouteCannotLoseRows() throws IOException {
        people("<setBody><simple>${body.subList(0, 1)}</simple></setBody>");
        job("mode: migrate");
        assertThat(run().expect(1).out()).contains("gave back 1 of 3 rows");
        assertThat(target.rows("SELECT * FROM t")).isEmpty();
        Files.delete(dir.resolve("routes/edit.xml"));
        assertThat(run().expect(1).out()).contains("No route has <from uri=\"direct:edit\"/>");
    }

    @Test
    void aScriptsFaultsNameTheLineAndTheKey() throws IOException {
        people("<log message='unused'/>");
        String job = "name: main, mode: migrate, tables: t, only: [id, name], script: ";
        jobs(job + "\"name = 'x'\\nif (id == 2) reject('no ' + id)\\nif (id == 3) sex.a.b\"");
        run().expect(3);
        assertThat(rejects())
                .satisfiesExactly(
                        it -> assertThat(it).isEqualTo("ID=2 : line 2 of the script rejected it: no 2"),
                        it -> assertThat(it).startsWith("ID=3 : line 3 of the script failed: TypeError"));
        Map.of(
                        "name = 'x'\\nwhile (id == 4) try { for (;;); } catch (e) {} finally { continue }",
                                "stopped at line 2, as it ran for more than 1 s on the row ID=4",
                        "nmae = 1", "has no such column",
                        "var NAME = 1", "hides that column",
                        "id = 1", "by which this mode finds a row again")
                .forEach((script, message) -> {
                    jobs(job + '"' + script + '"');
                    assertThat(run().expect(1).out()).contains(message);
                });
    }

    @Test
    void capturedEventsAreEditedTooAndARowThatIsNowSkippedIsDeleted() throws IOException {
        people("<log message='unused'/>");
        Files.copy(Path.of("routes/examples/hive.xml"), dir.resolve("routes/hive.xml"));
        Files.writeString(dir.resolve("application.properties"), "hive.dir=" + dir.resolve("lake"));
        Drover.project(
                dir,
                source,
                target,
                "jobs: [{name: main, mode: cdc, from: old, fan_out: 'direct:hive', only: [id, name], where: id < 4,"
                        + " script: \"if (hidden) skip(); name = name.trim() + '!'\"}]");
        drover("cdc", "install").expect(0);
        run().expect(0);
        source.execute("UPDATE t SET hidden = TRUE WHERE id = 2");
        assertThat(counts(run(0), "changed", "deleted")).isEqualTo("changed 0, deleted 1");

        StringBuilder lines = new StringBuilder();
        try (Stream<Path> files = Files.walk(dir.resolve("lake"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                lines.append(Files.readString(file));
            }
        }
        assertThat(lines.toString()).contains("\"a!\"", "\"b!\"").doesNotContain("\"c");
    }

    @Test
    void equalDigestsDoNotHideARowThatIsNowSkipped() {
        open(TestServer.POSTGRES, TestServer.POSTGRES);
        source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 10100)");
        jobs("name: main, mode: sync");
        run().expect(0);
        jobs("name: main, mode: sync, script: if (id == 7) skip()");
        run().expect(0);
        assertThat(target.row("SELECT count(*) FROM t WHERE id <= 10")).isEqualTo("9");
    }
}
