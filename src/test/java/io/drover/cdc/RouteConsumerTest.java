package io.drover.cdc;

import static io.drover.cdc.ReconcileTest.expectNothingToRepair;
import static io.drover.cdc.ReconcileTest.reconcile;
import static io.drover.cdc.ReconcileTest.total;
import static io.drover.cdc.ReconcileTest.uncaptured;
import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job whose only consumer is a route, which appends its events to a file. */
class RouteConsumerTest {
    private static final String KEYED = "CREATE TABLE t (id int PRIMARY KEY, v int)";
    private static final String KEYLESS = "CREATE TABLE t (id int, v int)";
    private static final String FAILURE = "<throwException exceptionType='java.io.IOException' message='timed out'/>";

    @TempDir
    Path dir;

    private Rig configure(Rig rig, String keys) throws IOException {
        route("");
        Drover.project(dir, rig.source, rig.target, """
                jobs:
                  - {name: j, mode: cdc, from: old, names: lower, tables: [t], fan_out: 'direct:out', %s}
                """.formatted(keys));
        return rig;
    }

    private void keepStateInTarget() throws IOException {
        Path jobs = dir.resolve("drover.yaml");
        Files.writeString(jobs, "state: new\n" + Files.readString(jobs));
    }

    private void route(String lastStep) throws IOException {
        Files.writeString(
                Files.createDirectories(dir.resolve("routes")).resolve("out.xml"), """
                <routes><route id='out'><from uri='direct:out'/>
                  <split stopOnException='true'><simple>${body}</simple>
                    <setBody><simple>${body[_op]} ${body[id]}|${body[v]}\\n</simple></setBody>
                    <to uri='file:%s?fileName=events.txt&amp;fileExist=Append'/>
                  </split>%s
                </route></routes>""".formatted(dir, lastStep));
    }

    private List<String> events() throws IOException {
        return Files.readAllLines(dir.resolve("events.txt"));
    }

    private List<String> eventsAfter(int count) throws IOException {
        return events().stream().skip(count).toList();
    }

    /** What a destination holds that has applied the events by their id. */
    private List<String> held(boolean idsRepeat) throws IOException {
        List<String> rows = new ArrayList<>();
        for (String event : events()) {
            boolean isDelete = event.startsWith("d");
            if (isDelete || !idsRepeat) {
                rows.removeIf(row -> row.startsWith(event.substring(2, event.indexOf('|') + 1)));
            }
            if (!isDelete) {
                rows.add(event.substring(2));
            }
        }
        return rows.stream().sorted().toList();
    }

    @OnEachSource
    void escapedChangesAreSentOnceAndUninstallingRemovesTheLog(TestServer from) throws IOException, SQLException {
        try (Rig rig = new Rig(from, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 4, i -> i + ", 0"));
            configure(rig, "retain: 0s, stamp: sent_at").install().drain();
            uncaptured(rig.source, "t", "UPDATE t SET v = 1 WHERE id = 1", "UPDATE t SET id = 9 WHERE id = 2");
            rig.source.execute("DELETE FROM t WHERE id = 3");

            assertThat(total(reconcile(rig, 0), "escaped")).isEqualTo(3);

            assertThat(eventsAfter(4)).containsExactlyInAnyOrder("d 3|", "u 1|1", "d 2|", "c 9|0");
            expectNothingToRepair(rig, 0);
            assertThat(Site.count(rig.source, "drover_sent")).isEqualTo(3);
            rig.run("cdc", "uninstall").expect(0);
            assertThat(Site.tables(rig.source)).containsExactly("t");
        }
    }

    @Test
    void noKeyOrValueLooksLikeADifference() throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, TestServer.MARIADB, dir)) {
            rig.source.execute("CREATE TABLE t (id text, n numeric, code char(4), day date, at timestamptz, raw bytea,"
                    + " v real, doc jsonb, PRIMARY KEY (id, n, code, day, at, raw))");
            String insert = "INSERT INTO t SELECT id, 1.50, '中', 'infinity', now(), '\\x00ff', 'NaN', '{\"a\": 1}'"
                    + " FROM unnest(ARRAY[%s]) id";
            rig.source.execute(insert.formatted("'a', 'A', 'a ', ''"));
            configure(rig, "capture: rows");
            keepStateInTarget();
            rig.install().drain();
            rig.source.execute(insert.formatted("'😀\"\\\t', repeat('long', 200)"));
            rig.drain();
            expectNothingToRepair(rig, 0);

            uncaptured(rig.source, "t", "DELETE FROM t WHERE id <> 'a'");

            assertThat(total(reconcile(rig, 0), "escaped")).isEqualTo(5);
            assertThat(held(false)).containsExactly("a|NaN");
            assertThat(Site.count(rig.target, "drover_sent")).isEqualTo(1);
        }
    }

    @Test
    void aTruncateIsGuardedAndThenSendsItsDeletesAlsoUnderARetypedKey() throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 120, i -> i + ", 0"));
            configure(rig, "").install().drain();
            rig.source.execute("TRUNCATE t", "INSERT INTO t VALUES (1, 1)");
            configure(rig, "columns: {id: {type: text}}");

            assertThat(rig.run("cdc", "drain").expect(1).out()).contains("would delete 119 of its 120 rows");
            assertThat(held(false)).hasSize(120);

            rig.run("cdc", "drain", "--allow-mass-delete").expect(0);
            assertThat(held(false)).containsExactly("1|1");
            assertThat(Site.count(rig.source, "drover_sent")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"capture: rows", "reconcile: never"})
    void capturedDeletesStopTheTableAndNoneIsLost(String keys) throws IOException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 120, i -> i + ", 0"));
            configure(rig, keys).install().drain();
            rig.source.execute("DELETE FROM t WHERE id > 59");

            assertThat(rig.run("cdc", "drain").expect(1).out()).contains("would delete 61 of its 120 rows");
            assertThat(events()).hasSize(120);

            rig.run("cdc", "drain", "--allow-mass-delete").expect(0);
            assertThat(held(false)).isEqualTo(Site.rows(rig.source, "t"));
        }
    }

    @Test
    void aQueueFillsAndEmptiesWithoutStoppingItsRoute() throws IOException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 5, i -> i + ", 0"));
            configure(rig, "").install().drain();
            for (String sql : List.of("DELETE FROM t", Rig.insert("t", 120, i -> i + ", 0"), "DELETE FROM t")) {
                rig.source.execute(sql);
                rig.drain();
            }
            assertThat(held(false)).isEmpty();
        }
    }

    @Test
    void aRowOfASendThatFailedIsDeletedThoughItLeavesUnseen() throws IOException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 2, i -> i + ", 0"));
            configure(rig, "").install();
            route(FAILURE);
            rig.run("cdc", "drain").expect(1);
            assertThat(held(false)).hasSize(2);
            uncaptured(rig.source, "t", "DELETE FROM t WHERE id = 2");
            route("");

            reconcile(rig, 0);

            assertThat(held(false)).containsExactly("1|0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1d", "never"})
    void rowsThatShareAKeyAreNotDoubledByASecondCopy(String period) throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, TestServer.H2, dir)) {
            rig.source.execute(KEYLESS, "INSERT INTO t VALUES (1, 1), (1, 1), (1, 2), (2, 2)");
            configure(rig, "key: [id], reconcile: " + period).install();
            route(FAILURE);
            rig.run("cdc", "drain").expect(1);
            route("");
            rig.drain();
            assertThat(held(true)).containsExactly("1|1", "1|1", "1|2", "2|2");

            uncaptured(rig.source, "t", "UPDATE t SET v = 3 WHERE id = 2");
            rig.source.execute("VACUUM FULL t");
            rig.drain();
            assertThat(held(true)).containsExactly("1|1", "1|1", "1|2", "2|3");

            uncaptured(rig.source, "t", "INSERT INTO t VALUES (1, 1)");
            assertThat(total(reconcile(rig, 0), "escaped")).isEqualTo(period.equals("never") ? 0 : 1);
            assertThat(held(true)).isEqualTo(Site.rows(rig.source, "t"));
            expectNothingToRepair(rig, 0);
        }
    }

    /** As after an upgrade from a release that kept none. */
    @Test
    void aRouteThatHasNoLogIsNotTakenToBeInStep() throws IOException, SQLException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 3, i -> i + ", 0"));
            configure(rig, "reconcile: never").install().drain();
            assertThat(Site.tables(rig.source)).doesNotContain("drover_sent");
            uncaptured(rig.source, "t", "UPDATE t SET v = 1 WHERE id = 1");

            configure(rig, "").drain();
            assertThat(events()).hasSize(3);
            uncaptured(rig.source, "t", "DELETE FROM t WHERE id = 2");

            assertThat(total(reconcile(rig, 0), "escaped")).isEqualTo(1);
            assertThat(eventsAfter(3)).containsExactlyInAnyOrder("u 1|1", "d 2|", "u 3|0");
            expectNothingToRepair(rig, 0);

            configure(rig, "reconcile: never").drain();
            assertThat(Site.count(rig.source, "drover_sent")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRES", "MARIADB"})
    void aLogThatWasPutBackIsAProblemThatStays(TestServer home) throws IOException {
        try (Rig rig = new Rig(TestServer.H2, home, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 2, i -> i + ", 0"));
            configure(rig, "");
            keepStateInTarget();
            rig.install().drain();
            if (home == TestServer.POSTGRES) {
                rig.target.execute("VACUUM FULL drover_sent");
            }
            rig.drain();
            rig.target.execute("CREATE TABLE saved AS SELECT * FROM drover_sent", "DROP TABLE drover_sent");
            rig.target.execute("CREATE TABLE drover_sent AS SELECT * FROM saved");

            for (int id = 1; id <= 2; id++) {
                rig.source.execute("UPDATE t SET v = 1 WHERE id = " + id);
                assertThat(rig.run("cdc", "drain").expect(3).out()).contains("put back from a backup");
            }
            assertThat(held(false)).containsExactly("1|1", "2|1");

            rig.run("cdc", "uninstall", "--consumer", "route:j:direct:out").expect(0);
            rig.install().drain();
        }
    }

    @Test
    void aFollowerNoticesThatItsLogWasPutBackFromADiskSnapshot() throws IOException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.POSTGRES, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 2, i -> i + ", 0"));
            configure(rig, "");
            keepStateInTarget();
            rig.install().drain();
            rig.target.execute("CREATE TABLE saved AS SELECT * FROM drover_memo WHERE memo_name = 'sent'");
            rig.follow();
            rig.source.execute("INSERT INTO t VALUES (3, 0)");
            Await.until("the send", () -> Site.count(rig.target, "drover_sent") == 3);

            rig.target.execute(
                    "UPDATE drover_memo m SET memo = s.memo FROM saved s WHERE m.memo_name = s.memo_name",
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                            + " WHERE datname = current_database() AND pid <> pg_backend_pid()");
            rig.source.execute("INSERT INTO t VALUES (4, 0)");
            Await.until("the next send", () -> Site.count(rig.target, "drover_sent") == 4);
            rig.stopFollowing();

            assertThat(rig.run("cdc", "drain").expect(3).out()).contains("put back from a backup");
        }
    }

    @Test
    void aLogThatBeginsAfterAGapIsAProblemUntilThatIsAccepted() throws IOException {
        try (Rig rig = new Rig(TestServer.POSTGRES, TestServer.H2, dir)) {
            rig.source.execute(KEYED, Rig.insert("t", 2, i -> i + ", 0"));
            configure(rig, "reconcile: never").install().drain();
            rig.source.execute("TRUNCATE t", "INSERT INTO t VALUES (1, 1)");

            configure(rig, "");
            for (int run = 0; run < 2; run++) {
                assertThat(rig.run("cdc", "drain").expect(3).out()).contains("began only after a gap");
            }
            assertThat(held(false)).containsExactly("1|1", "2|0");

            configure(rig, "reconcile: never").drain();
            configure(rig, "").drain();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void forgettingTheConsumerRemovesItsLog(boolean hasStateDatabase) throws IOException {
        try (Rig rig = new Rig(TestServer.H2, TestServer.H2, dir)) {
            rig.source.execute(KEYED, "INSERT INTO t SELECT X, 0 FROM SYSTEM_RANGE(1, 5001)");
            configure(rig, "");
            Files.writeString(
                    dir.resolve("routes/out.xml"),
                    "<routes><route id='out'><from uri='direct:out'/><stop/></route></routes>");
            if (hasStateDatabase) {
                keepStateInTarget();
            }
            var home = hasStateDatabase ? rig.target : rig.source;
            rig.install();
            assertThat(total(reconcile(rig, 0), "written")).isEqualTo(5001);
            assertThat(Site.count(home, "drover_sent")).isEqualTo(5001);

            rig.run("cdc", "uninstall", "--consumer", "route:j:direct:out").expect(0);

            assertThat(Site.count(home, "drover_sent")).isZero();
        }
    }
}
