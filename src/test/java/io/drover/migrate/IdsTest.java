package io.drover.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.JsonNode;
import io.drover.testing.Proxy;
import io.drover.testing.SmallBatches;
import io.drover.testing.TestServer;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** New ids, and the references that follow them. */
@ExtendWith(SmallBatches.class)
class IdsTest extends Folder {

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "SQLSERVER"})
    void anIdentityNumbersRowsThatReferToEachOther(TestServer server) {
        open(TestServer.H2, server);
        source.execute(
                "CREATE TABLE staff (id varchar(9) PRIMARY KEY, name varchar(9), boss varchar(9))",
                "INSERT INTO staff VALUES ('a', 'low', 'b'), ('b', 'middle', 'z'), ('z', 'top', 'z'), ('p', 'ping', 'q'), ('q', 'pong', 'p'),"
                        + " ('c', 'below', 'p'), ('l', 'lost', 'nobody'), ('k', 'kid', 'l'), ('f', 'free', NULL)");
        String identity = server == TestServer.POSTGRES
                ? "GENERATED ALWAYS AS IDENTITY"
                : server == TestServer.MARIADB ? "AUTO_INCREMENT" : "IDENTITY";
        target.execute(
                "CREATE TABLE staff (id int " + identity
                        + " PRIMARY KEY, name varchar(9), boss_id int, FOREIGN KEY (boss_id) REFERENCES staff (id))",
                "INSERT INTO staff (name) VALUES ('own')");
        migration("tables: staff, columns: {id: {identity: true}, boss_id: {parent: main, from: boss}}");
        String bosses = "SELECT s.name, b.name FROM staff s LEFT JOIN staff b ON b.id = s.boss_id";

        assertThat(counts(run(3), "read", "new", "changed", "rejected"))
                .isEqualTo("read 9, new 7, changed 0, rejected 2");

        assertThat(target.rows(bosses))
                .containsExactlyInAnyOrder(
                        "own|NULL",
                        "low|middle",
                        "middle|top",
                        "top|top",
                        "ping|pong",
                        "pong|ping",
                        "below|ping",
                        "free|NULL");
        assertThat(rejects()).allMatch(it -> it.matches("ID='[kl]' boss_id: .* no parent with the key '(l|nobody)'"));
        target.execute("INSERT INTO staff (name) VALUES ('later')");
        List<String> before = target.rows("SELECT * FROM staff ORDER BY id");
        assertThat(counts(run(3), "written", "identical")).isEqualTo("written 0, identical 7");
        assertThat(target.rows("SELECT * FROM staff ORDER BY id")).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "SQLSERVER", "H2"})
    void keysOfAnyShapeFindTheirParentsAndKeepTheirIds(TestServer server) {
        open(TestServer.H2, server);
        source.execute(
                "CREATE TABLE word (text varchar(300) PRIMARY KEY, n int)",
                "INSERT INTO word VALUES ('', 1), ('a', 2), ('A', 3), ('a ', 4), ('[\"a \"]', 5), (REPEAT('长', 299) || 'x', 6), (REPEAT('长', 299) || 'y', 7), ('a' || CHAR(0), 8)",
                "CREATE TABLE pair AS SELECT CAST(n AS decimal(5,2)) AS a, 'x' AS b, n FROM word");
        target.execute(
                "CREATE SEQUENCE ids START WITH 50",
                "CREATE TABLE word (id bigint PRIMARY KEY, n int)",
                "CREATE TABLE pair (id bigint PRIMARY KEY, n int)");
        jobs(
                "name: link, mode: migrate, query: \"select text, n as a, 'x' as b from word\", target: link, key: [word_id, pair_id], names: lower,"
                        + " columns: {word_id: {parent: word, from: text}, pair_id: {parent: pair, from: [a, b]}}",
                "name: word, mode: migrate, tables: word, columns: {id: {sequence: ids}}",
                "name: pair, mode: migrate, tables: pair, key: [a, b], columns: {id: {counter: 1000}}");
        run().expect(0);
        String linked = "SELECT w.n, p.n FROM %s JOIN word w ON w.id = %s JOIN pair p ON p.id = %s"
                .formatted(target.quote("link"), target.quote("word_id"), target.quote("pair_id"));
        assertThat(target.rows(linked))
                .containsExactlyInAnyOrder("1|1", "2|2", "3|3", "4|4", "5|5", "6|6", "7|7", "8|8");
        List<String> ids = target.rows("SELECT * FROM word");

        // Neither an emptied table nor a restarted sequence makes one id serve two rows.
        target.execute("DELETE FROM word", "DROP SEQUENCE ids", "CREATE SEQUENCE ids START WITH 50");
        source.execute("INSERT INTO word VALUES ('0', 9)");
        drover("run", "--once", "word").expect(0);
        assertThat(target.rows("SELECT * FROM word"))
                .hasSize(9)
                .containsAll(ids)
                .contains("58|9");
    }

    @Test
    void rowsThatAreThereAlreadyAreAdoptedOrElseNotAddedTwice() {
        open(TestServer.H2, TestServer.POSTGRES);
        source.execute("CREATE TABLE t AS SELECT x AS old_id, 'new' AS name FROM SYSTEM_RANGE(1, 3)");
        target.execute(
                "CREATE TABLE t (id serial PRIMARY KEY, name text, old_id text)",
                "INSERT INTO t VALUES (40, 'stale', '2'), (41, 'new', '3')");
        // The state tables exist before the one for ids is needed.
        jobs("name: earlier, tables: t, target: copied");
        run().expect(0);
        migration("tables: t, key: old_id");
        assertThat(counts(run(0), "new", "changed", "identical")).isEqualTo("new 1, changed 1, identical 1");
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("40|new|2", "41|new|3", "42|new|1");

        target.execute("ALTER TABLE t DROP old_id");
        assertThat(run(0).get("identical").number()).isEqualTo(3);
        jobs("name: renamed, mode: migrate, tables: t, key: old_id");
        assertThat(run().expect(1).out()).contains("rows of the job main");
        assertThat(target.row("SELECT count(*) FROM t")).isEqualTo("3");
    }

    @Test
    void twoJobsFillOneTableThoughTheirOldKeysMeet() {
        open(TestServer.H2, TestServer.H2);
        source.execute(
                "CREATE TABLE a AS SELECT 1 AS old_id, 'a' AS name",
                "CREATE TABLE b AS SELECT 1 AS old_id, 'b' AS name");
        target.execute("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, old_id int, name varchar(1))");
        jobs(
                "name: a, mode: migrate, tables: a, target: t, key: old_id",
                "name: b, mode: migrate, tables: b, target: t, key: old_id");
        run().expect(0);
        run().expect(0);
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1|a", "2|1|b");

        // A new row of one job must not get the id with which a row of the other comes back.
        target.execute("TRUNCATE TABLE t RESTART IDENTITY");
        source.execute("INSERT INTO a VALUES (2, 'c')");
        run().expect(0);
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1|a", "2|1|b", "3|2|c");
    }

    @Test
    void rowsThatKeepTheirKeysFollowTheirParentsAndAScriptMaySettleTwins() {
        open(TestServer.H2, TestServer.MARIADB);
        source.execute(
                "CREATE TABLE t AS SELECT x AS id, CASEWHEN(x <= 30, x + 70, NULL) AS up, TRUE AS valid FROM SYSTEM_RANGE(1, 100)",
                "INSERT INTO t VALUES (50, NULL, FALSE), (NULL, NULL, TRUE)");
        target.execute("CREATE TABLE t (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES t (id))");
        migration("tables: t, drop: valid, script: \"if (!valid) skip()\"");

        assertThat(counts(run(3), "read", "written", "skipped", "rejected"))
                .isEqualTo("read 102, written 100, skipped 1, rejected 1");
        assertThat(rejects()).containsExactly("ID=NULL ID: the key is NULL");
        assertThat(target.row("SELECT COUNT(up) FROM t")).isEqualTo("30");
    }

    @Test
    void aCutConnectionIsTakenUpWithoutDoublingRows() throws Exception {
        open(TestServer.H2, TestServer.MARIADB);
        source.execute("CREATE TABLE t AS SELECT x AS n FROM SYSTEM_RANGE(1, 500)");
        Proxy proxy = closeLater(new Proxy(target));
        migration("tables: t, names: lower, key: n, columns: {id: {counter: 1}}");
        Files.writeString(
                dir.resolve("drover.yaml"),
                Files.readString(dir.resolve("drover.yaml")).replace(target.url(), proxy.url()));
        Proxy.Trap trap = proxy.trap(Proxy.Side.AFTER, Proxy.nth(6, "COMMIT\\b"));
        CompletableFuture<JsonNode> running = CompletableFuture.supplyAsync(() -> run(0));
        Await.until("a commit", trap::isSprung);
        proxy.cut();

        assertThat(running.get().get("identical").number()).isPositive();
        assertThat(target.row("SELECT COUNT(*), COUNT(DISTINCT n) FROM t")).isEqualTo("500|500");
    }

    @Test
    void keysThatTheTargetWouldMakeOneAreNeverWrittenOverEachOther() {
        open(TestServer.H2, TestServer.H2);
        source.execute(
                "CREATE TABLE a (id varchar(2) PRIMARY KEY, n int)",
                "INSERT INTO a VALUES ('01', 1), ('1', 2), ('3', 3)");
        target.execute("CREATE TABLE t (id int PRIMARY KEY, n int)");
        jobs("name: a, mode: migrate, tables: a, target: t");
        assertThat(run().expect(1).toString()).contains("cast it in the query");

        jobs("name: a, mode: migrate, query: 'select cast(id as int) as id, n from a', target: t");
        run().expect(3);
        assertThat(target.rows("SELECT * FROM t")).containsExactly("3|3");
    }

    @Test
    void aRestartedCounterOfTheSourceOverwritesNoRow() {
        open(TestServer.POSTGRES, TestServer.H2);
        source.execute("CREATE TABLE t (n serial PRIMARY KEY, v text)", "INSERT INTO t (v) VALUES ('a'), ('b'), ('c')");
        target.execute("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v varchar(9))");
        migration("query: 'select n as old_id, v from t', target: t, key: old_id");
        run(0);
        source.execute("UPDATE t SET v = 'A' WHERE n = 1", "CLUSTER t USING t_pkey");
        run(0);

        // The run that first sees the restart has nothing to overwrite yet.
        source.execute("TRUNCATE t RESTART IDENTITY");
        run(0);
        source.execute("INSERT INTO t (v) VALUES ('x')");
        assertThat(run().expect(1).out()).contains("public.t was set back");
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|A", "2|b", "3|c");

        drover("run", "--once", "--replace").expect(0);
        source.execute("UPDATE t SET v = 'y'");
        run(0);
        source.execute("TRUNCATE t RESTART IDENTITY", "INSERT INTO t (v) SELECT 'z' FROM generate_series(1, 9)");
        assertThat(run().expect(1).out()).contains("may have been replaced");
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|y", "2|b", "3|c");
    }

    @Test
    void keysThatWereGivenAgainWithoutASignInTheCatalogOverwriteNoRow() {
        open(TestServer.POSTGRES, TestServer.H2);
        String fill = "INSERT INTO t (a, b, c) SELECT '%s' || g, '%<s', '%<s' FROM generate_series(1, %d) g";
        source.execute("CREATE TABLE t (n serial PRIMARY KEY, a text, b text, c text)", fill.formatted("first", 150));
        target.execute("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a text, b text, c text)");
        migration("query: 'select n as old_id, a, b, c from t', target: t, key: old_id");
        run(0);
        source.execute("UPDATE t SET c = 'edited'");
        run(0);

        source.execute("DELETE FROM t", "SELECT setval('t_n_seq', 1, false)", fill.formatted("second", 160));
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(run().expect(1).out()).contains("would change in most columns");
        }
        assertThat(target.rows("SELECT DISTINCT b, c FROM t")).containsExactly("first|edited");

        drover("run", "--once", "--replace").expect(0);
        assertThat(target.rows("SELECT DISTINCT b, c FROM t")).containsExactly("second|second");
        for (String value : List.of("third", "fourth")) {
            source.execute("UPDATE t SET b = '%s', c = '%<s'".formatted(value));
            run(0);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aRestartedCounterOfTheTargetOverwritesNoRow(TestServer server) {
        open(TestServer.H2, server);
        source.execute("CREATE TABLE t AS SELECT x AS n, 'old' AS v FROM SYSTEM_RANGE(1, 3)");
        target.execute("CREATE TABLE t (id serial PRIMARY KEY, v varchar(9))");
        migration("tables: t, key: n");
        run(0);

        target.execute(
                server == TestServer.POSTGRES ? "TRUNCATE t RESTART IDENTITY" : "TRUNCATE t",
                "INSERT INTO t (v) VALUES ('own')");
        assertThat(run().expect(1).out()).contains("The counter of the target was set back");
        assertThat(target.rows("SELECT * FROM t")).containsExactly("1|own");

        source.execute("DELETE FROM t WHERE n = 3");
        target.execute("UPDATE t SET id = 0");
        run(0);
        target.execute("INSERT INTO t (v) VALUES ('later')");
        source.execute("INSERT INTO t VALUES (3, 'old')");
        run(0);
        assertThat(target.rows("SELECT * FROM t ORDER BY id"))
                .containsExactly("0|own", "1|old", "2|old", "3|old", "4|later");
    }

    @Test
    void aRowWithAnotherOldKeyIsNotOverwritten() {
        open(TestServer.H2, TestServer.H2);
        source.execute("CREATE TABLE t AS SELECT x AS n, 'old' AS v FROM SYSTEM_RANGE(1, 2)");
        target.execute("CREATE TABLE t (id int PRIMARY KEY, n int, v varchar(9))");
        migration("tables: t, key: n, columns: {id: {counter: 1}}");
        run(0);
        target.execute("DELETE FROM t", "INSERT INTO t VALUES (1, NULL, 'own')");

        assertThat(counts(run(3), "new", "rejected")).isEqualTo("new 1, rejected 1");

        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|NULL|own", "2|2|old");
    }
}
