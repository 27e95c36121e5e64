package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A copy replaces the rows that Drover wrote without a question, and never an edit. */
class EditedRowsTest extends EndToEnd {

    private void copyItems(TestServer server, int rows) {
        open(server);
        source.execute("CREATE TABLE item (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_" + rows);
        copy().expect(0);
    }

    /** No new row equals an old one, so only the digest can tell that the old ones are untouched. */
    private void assertCopiesAgain() {
        source.execute("UPDATE item SET v = v + 1");
        copy().expect(0);
        String query = "SELECT id, v FROM item ORDER BY id";
        assertThat(target.rows(query.replaceAll("[a-z]+", target.quote("$0")))).isEqualTo(source.rows(query));
    }

    private void assertRefused(String count) {
        List<String> rows = Inspect.rows(target, "item");
        assertThat(copy().expect(1).out()).contains("there: " + count, "--replace");
        assertThat(Inspect.rows(target, "item")).isEqualTo(rows);
    }

    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "MYSQL", "SQLSERVER"})
    void editedRowsAreCountedAndNeedReplace(TestServer server) {
        copyItems(server, 150);
        source.execute("UPDATE item SET v = 2");
        target.execute("UPDATE item SET v = 0 WHERE id <= 100");
        assertRefused("100 rows were");
        target.execute("DELETE FROM item WHERE id = 150", "INSERT INTO item VALUES (151, 1)");
        assertThat(Drover.plan(source, target).expect(1).out()).contains("there: 102 rows were");
        assertThat(Inspect.tables(target)).containsExactly("item");

        copy("--replace").expect(0);
        assertCopiesAgain();
    }

    @Test
    void manyEditsAreEstimatedAndThoseThatTheSourceHasTooAreNoLoss() {
        copyItems(TestServer.POSTGRES, 1000);
        target.execute("UPDATE item SET v = 2");
        assertRefused("about ");
        assertCopiesAgain();

        source.execute("UPDATE item SET v = 7 WHERE id > 1");
        target.execute("UPDATE item SET v = 7 WHERE id <= 3");
        assertRefused("1 row was");

        target.execute("TRUNCATE item");
        assertCopiesAgain();
    }

    @OnBothTargets
    void equalRowsWithoutAKeyAreCountedOneByOne(TestServer server) {
        open(server);
        source.execute("CREATE TABLE item (id int, v int) SELECT seq % 3 AS id, 1 AS v FROM seq_1_to_12");
        copy().expect(0);
        assertCopiesAgain();
        target.execute("UPDATE item SET id = 1 WHERE id = 0");
        assertRefused("4 rows were");
    }

    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "MYSQL"})
    void aWidenedColumnARetryAndAddedPartsAreNoEdits(TestServer server) {
        open(server);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, v int, name varchar(20), day date, price decimal(5,1))",
                "INSERT INTO item VALUES (1, 1, 'ok', '2024-01-02', 1.5), (2, 1, 'far too long', NULL, 10)");
        target.execute("CREATE TABLE item (id int PRIMARY KEY, v int, name char(5), day date, price decimal(5,1))");
        job("");
        runJob().expect(3);
        target.execute(
                server == TestServer.POSTGRES
                        ? "ALTER TABLE item ALTER name TYPE varchar(20), ALTER v TYPE numeric(12,2), ALTER day TYPE timestamp,"
                                + " ALTER price TYPE numeric(30,20)"
                        : "ALTER TABLE item MODIFY name varchar(20), MODIFY v decimal(12,2), MODIFY day datetime,"
                                + " MODIFY price decimal(30,20)",
                "ALTER TABLE item ADD remark varchar(9), ADD seen int DEFAULT 0 NOT NULL",
                "CREATE INDEX by_name ON item (name)");
        drover("rejects", "retry").expect(0);

        source.execute("UPDATE item SET name = CONCAT(name, '!')");
        runJob().expect(0);
        assertThat(target.rows("SELECT name FROM item ORDER BY id")).containsExactly("ok!", "far too long!");

        target.execute("UPDATE item SET remark = 'mine' WHERE id = 1", "UPDATE item SET seen = 1 WHERE id = 2");
        assertRefused("2 rows were");
    }

    @OnBothTargets
    void anEditOfAGeneratedValueIsSavedOrRefused(TestServer server) {
        copyItems(server, 3);
        target.execute(
                "ALTER TABLE item ADD seen timestamp(6) DEFAULT CURRENT_TIMESTAMP(6)",
                "UPDATE item SET seen = '2001-02-03' WHERE id = 1");
        assertThat(target.rows("SELECT id FROM " + savedBy(copy()) + " WHERE seen = '2001-02-03'"))
                .containsExactly("1");

        source.execute("UPDATE item SET v = 5", "INSERT INTO item VALUES (4, 5)");
        Drover.run(Drover.arguments("sync", source, target)).expect(0);
        assertThat(copy().expect(0).out()).doesNotContain("saved");

        target.execute("UPDATE item SET seen = '2001-02-03' WHERE id = 1");
        assertRefused("1 row was");
        source.execute("UPDATE item SET v = 6");
        Drover.run(Drover.arguments("sync", source, target)).expect(0);
        assertRefused("1 row was");
    }

    @Test
    void h2SavesRowsTooAndAValueOfAnUnreadableTypeIsAnEdit() {
        copyItems(TestServer.H2, 3);
        target.execute("DELETE FROM drover_memo");
        source.execute("UPDATE item SET v = 2");
        assertThat(target.rows("SELECT \"v\" FROM " + savedBy(copy()))).containsExactly("1", "1", "1");

        target.execute("ALTER TABLE \"item\" ADD place int ARRAY");
        copy().expect(0);
        target.execute("UPDATE \"item\" SET place = ARRAY[1, 2] WHERE \"id\" = 1");
        assertThat(copy().expect(1).out()).contains("in the column PLACE");
        assertThat(target.rows("SELECT \"id\" FROM \"item\" WHERE place IS NOT NULL"))
                .containsExactly("1");
    }

    private static String savedBy(Drover.Outcome copy) {
        Matcher saved = Pattern.compile("(?i)saved in (drover_\\w+_saved)")
                .matcher(copy.expect(0).out());
        assertThat(saved.find()).isTrue();
        return saved.group(1);
    }

    @OnBothTargets
    void anAppendAddsNoEditAndHidesNone(TestServer server) {
        copyItems(server, 5);
        target.execute("UPDATE item SET v = 0 WHERE id = 1");
        source.execute("INSERT INTO item VALUES (6, 1), (7, 1)");
        job("load: append, where: id > 4");
        runJob().expect(3);
        source.execute("UPDATE item SET v = 5");
        assertRefused("1 row was");
        target.execute("UPDATE item SET v = 1 WHERE id = 1");
        assertCopiesAgain();
    }

    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "SQLSERVER"})
    void whatASyncWroteIsNoEdit(TestServer server) {
        copyItems(server, 10);
        target.execute("UPDATE item SET v = 0 WHERE id = 1", "DELETE FROM item WHERE id = 2");
        source.execute(
                "UPDATE item SET v = 5 WHERE id > 7",
                "DELETE FROM item WHERE id = 3",
                "INSERT INTO item VALUES (11, 1)");
        Drover.run(Drover.arguments("sync", source, target)).expect(0);
        source.execute("UPDATE item SET v = v + 10");
        target.execute("UPDATE item SET v = 0 WHERE id = 11");
        assertRefused("1 row was");
        target.execute("UPDATE item SET v = 1 WHERE id = 11");
        assertCopiesAgain();
    }

    @Test
    void aSyncOfManyBatchesLeavesFewMemos() {
        copyItems(TestServer.POSTGRES, 2000);
        source.execute("UPDATE item SET v = 2");
        Drover.run(Drover.arguments("sync", source, target)).expect(0);
        assertThat(Integer.parseInt(target.row("SELECT COUNT(*) FROM drover_memo WHERE memo_name LIKE 'rows-%'")))
                .isBetween(1, 32);
        assertCopiesAgain();
    }

    @OnBothTargets
    void whatCapturedChangesWroteIsNoEdit(TestServer server) {
        open(server);
        source.execute("CREATE TABLE item (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_10");
        drover("cdc", "install", "--from", source.url()).expect(0);
        String[] drain = {"cdc", "drain", "--from", source.url(), "--to", target.url()};
        drover(drain).expect(0);
        source.execute(
                "UPDATE item SET v = 5 WHERE id > 7",
                "DELETE FROM item WHERE id = 3",
                "INSERT INTO item VALUES (11, 1)");
        drover(drain).expect(0);
        source.execute("UPDATE item SET v = v + 10");
        target.execute("UPDATE item SET v = 0 WHERE id = 11");
        assertRefused("1 row was");
        target.execute("UPDATE item SET v = 1 WHERE id = 11");
        assertCopiesAgain();
    }

    /** A backlog, rows that share a key, and rows that swap a unique value or refer to each other. */
    @OnBothTargets
    void aReinstallTakesNoCapturedChangeForAnEditButFindsARealOne(TestServer server) {
        System.setProperty("drover.batch.values", "200000");
        System.setProperty("drover.range.rows", "200000");
        open(server);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_1500",
                "CREATE TABLE line (k int, v int, KEY (k))",
                "CREATE TABLE heap (k int, v int) SELECT seq AS k, 1 AS v FROM seq_1_to_1200",
                "CREATE TABLE pair (id int PRIMARY KEY, code int NOT NULL UNIQUE, mate int, v int,"
                        + " FOREIGN KEY (mate) REFERENCES pair (id))",
                "INSERT INTO pair VALUES (1, 1, NULL, 1), (2, 2, NULL, 1)");
        String[] install = {"cdc", "install", "--from", source.url()};
        String[] drain = {"cdc", "drain", "--from", source.url(), "--to", target.url()};
        drover(install).expect(0);
        drover(drain).expect(0);
        source.execute(
                "UPDATE item SET v = 2",
                "UPDATE heap SET v = 2 WHERE k > 100",
                "INSERT INTO line SELECT seq % 2, seq % 3 FROM seq_1_to_1200",
                "UPDATE pair SET code = -code",
                "UPDATE pair SET code = 3 + code",
                "INSERT INTO pair VALUES (3, 3, NULL, 1), (4, 4, 3, 1)",
                "UPDATE pair SET mate = 4 WHERE id = 3");
        drover(drain).expect(0);
        assertThat(Inspect.rows(target, "pair")).isEqualTo(Inspect.rows(source, "pair"));

        drover("cdc", "uninstall", "--from", source.url()).expect(0);
        source.execute(
                "UPDATE item SET v = 3", "UPDATE line SET v = 7", "UPDATE heap SET v = 7", "UPDATE pair SET v = 3");
        target.execute("UPDATE item SET v = 0 WHERE id = 1");
        drover(install).expect(0);
        assertThat(drover(drain).expect(1).out())
                .containsOnlyOnce("updated, inserted or deleted")
                .contains("item has rows that Drover did not put there: 1 row was");
        assertThat(target.rows("SELECT DISTINCT v FROM item ORDER BY v")).containsExactly("0", "2");
        assertThat(target.rows("SELECT v FROM line UNION SELECT v FROM heap UNION SELECT v FROM pair"))
                .containsExactlyInAnyOrder("3", "7");
    }

    @Test
    void whatTheServerOrATriggerMakesOfAValueIsNoEdit() {
        open(TestServer.POSTGRES);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, v int, document text, span text)",
                "INSERT INTO item VALUES (1, 1, '{\"b\":1e2,\"a\":2}', '90 minutes'), (2, 1, '[ ]', '1 week')");
        target.execute("CREATE TABLE item (id int PRIMARY KEY, v int, document jsonb, span interval, twice int)");
        copy().expect(0);
        source.execute("UPDATE item SET document = '{ }' WHERE id = 2");
        Drover.run(Drover.arguments("sync", source, target)).expect(0);
        assertCopiesAgain();

        target.execute(
                "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.twice = 2 * NEW.v; RETURN NEW; END'",
                "CREATE TRIGGER fill BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION fill()");
        assertCopiesAgain();
        assertCopiesAgain();
        target.execute("UPDATE item SET twice = 0");
        assertRefused("2 rows were");
    }

    @OnBothTargets
    void aResumedAndAShardedCopyKnowTheirRows(TestServer server) throws IOException {
        open(server);
        source.execute("CREATE TABLE item (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_700");
        Proxy proxy = closeLater(new Proxy(target));
        Proxy.Trap trap = proxy.trap(Proxy.Side.BEFORE, Moments.checkpoint(5));
        job(source.url(), proxy.url(), "");
        var run = CompletableFuture.supplyAsync(this::runJob);
        Await.until("the fifth batch", trap::isSprung);
        proxy.cut();
        run.join().expect(0);

        source.execute("UPDATE item SET v = 2");
        copy("--shard", "0/2").expect(0);
        copy("--shard", "1/2").expect(0);
        assertCopiesAgain();
    }

    /** The transaction commits only once the publication waits for it. */
    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "MYSQL", "H2"})
    void anEditThatCommitsDuringThePublicationIsKept(TestServer server) throws SQLException {
        copyItems(server, 5);
        String waiting = switch (server) {
            case POSTGRES -> "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'item'::regclass";
            case H2 -> "SELECT 1 FROM information_schema.sessions WHERE executing_statement LIKE 'ALTER%NOCHECK'";
            default ->
                "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
                        + " AND (info LIKE 'RENAME%' OR info LIKE '%FOR UPDATE')";
        };
        String item = target.quote("item");
        for (String way : List.of("swapped", "refilled")) {
            try (Connection user = target.connect()) {
                user.setAutoCommit(false);
                user.createStatement().execute("INSERT INTO " + item + " VALUES (9, 9)");
                var run = CompletableFuture.supplyAsync(this::copy);
                Await.until(
                        "the publication to wait", () -> !target.rows(waiting).isEmpty() || run.isDone());
                user.commit();
                assertThat(run.join().expect(1).out()).as(way).contains("there: 1 row was");
            }
            assertThat(Inspect.rows(target, "item")).as(way).hasSize(6).contains("9|9");
            assertThat(Inspect.tables(target)).containsExactly("item");
            target.execute(
                    "DELETE FROM " + item + " WHERE " + target.quote("id") + " = 9",
                    "CREATE INDEX " + way + " ON " + item + " (" + target.quote("v") + ")");
        }
        assertCopiesAgain();
    }

    /** The edit is made in the renamed table, where one that committed just before the rename would be. */
    @Test
    void anEditIsSavedIfACopyIsInterruptedBeforeItsSecondCheck() throws IOException {
        copyItems(TestServer.MARIADB, 2);
        Proxy proxy = closeLater(new Proxy(target));
        Proxy.Trap trap = proxy.trap(Proxy.Side.AFTER, sql -> sql.contains("RENAME TABLE"));
        job(source.url(), proxy.url(), "");
        var run = CompletableFuture.supplyAsync(this::runJob);
        Await.until("the rename", trap::isSprung);
        String id = target.row("SELECT table_id FROM drover_table");
        target.execute("UPDATE drover_" + id + "_2_old SET v = 0 WHERE id = 1");
        proxy.cut();

        String saved = "drover_" + id + "_1_saved";
        assertThat(run.join().expect(3).out()).contains(saved);
        assertThat(Inspect.rows(target, saved)).containsExactly("1|0", "2|1");
        assertThat(Inspect.tables(target)).containsExactlyInAnyOrder("item", saved);
    }

    /** The earlier release wrote the same state, but for the memos. */
    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "SQLSERVER"})
    void theRowsOfATableWithoutADigestAreSavedOnce(TestServer server) {
        copyItems(server, 3);
        target.execute("DELETE FROM drover_memo", "DELETE FROM item WHERE id > 1");
        assertRefused("at least 2 rows were");
        target.execute("INSERT INTO item VALUES (2, 1), (3, 1)");
        assertThat(copy().expect(0).out()).doesNotContain("saved");
        assertThat(Inspect.tables(target)).containsExactly("item");

        for (String way : List.of("swapped", "refilled")) {
            target.execute("DELETE FROM drover_memo", "UPDATE item SET v = 0 WHERE id = 1");
            List<String> edited = Inspect.rows(target, "item");
            String saved = savedBy(copy());
            assertThat(Inspect.rows(target, "item")).containsExactly("1|1", "2|1", "3|1");
            assertThat(Inspect.rows(target, saved)).as(way).isEqualTo(edited);
            target.execute("CREATE INDEX " + way + " ON item (v, id)");
        }
        target.execute("UPDATE item SET v = 0 WHERE id = 1");
        assertRefused("1 row was");
    }
}
