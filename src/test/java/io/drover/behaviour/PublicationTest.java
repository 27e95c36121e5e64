package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.testing.Await;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What readers and neighbouring tables see when a table is copied again. */
class PublicationTest extends EndToEnd {
    private static final String EDITIONS =
            "SELECT COUNT(*), MIN(c.edition), MAX(c.edition), MIN(o.edition), MIN(l.edition)"
                    + " FROM line l JOIN orders o ON o.id = l.order_id JOIN customer c ON c.code = o.customer";

    @OnBothTargets
    void readersSeeLinkedTablesAllOldOrAllNew(TestServer server) {
        open(server);
        Shop.create(source, 100);
        copy().expect(0);

        Shop.nextEdition(source);
        assertThat(seenDuringCopy()).as("swapped").containsExactly("200|1|1|1|1", "200|2|2|2|2");

        target.execute("CREATE INDEX users_own ON line (edition)");
        Shop.nextEdition(source);
        assertThat(seenDuringCopy()).as("refilled").containsExactly("200|2|2|2|2", "200|3|3|3|3");
        Shop.assertCopied(source, target);
    }

    @Test
    void aReaderThatHoldsTheChildAndThenWantsTheParentIsNotDeadlocked() throws SQLException {
        open(TestServer.POSTGRES);
        Shop.create(source, 8);
        copy().expect(0);
        Shop.nextEdition(source);
        target.connection().setAutoCommit(false);
        // Were there a deadlock, this session would be the one to find it.
        target.execute("SET deadlock_timeout = '600ms'", "SELECT 1 FROM line");
        var run = CompletableFuture.supplyAsync(this::copy);
        String waits = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'line'::regclass";
        Await.until("the swap to wait", () -> !target.rows(waits).isEmpty() || run.isDone());

        assertThat(target.rows("SELECT DISTINCT edition FROM customer")).containsExactly("1");

        target.connection().setAutoCommit(true);
        run.join().expect(0);
        Shop.assertCopied(source, target);
    }

    private Set<String> seenDuringCopy() {
        Set<String> seen = new LinkedHashSet<>(List.of(target.row(EDITIONS)));
        var run = CompletableFuture.supplyAsync(this::copy);
        while (!run.isDone()) {
            seen.add(target.row(EDITIONS));
        }
        run.join().expect(0);
        seen.add(target.row(EDITIONS));
        return seen;
    }

    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "SQLSERVER"})
    void aUsersChildFollowsTheNewParentAndIsNeverBroken(TestServer server) {
        open(server);
        source.execute("CREATE TABLE parent (id int PRIMARY KEY) SELECT seq AS id FROM seq_1_to_2");
        copy().expect(0);
        target.execute(
                "CREATE TABLE child (id int, CONSTRAINT tie FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "INSERT INTO child VALUES (1), (2)");
        List<String> definition = Inspect.definition(target, "child");

        source.execute("INSERT INTO parent VALUES (3)");
        copy().expect(0);
        target.execute("INSERT INTO child VALUES (3)", "CREATE INDEX users_own ON parent (id)");
        copy().expect(0);
        source.execute("DELETE FROM parent WHERE id = 1");
        assertThat(copy().expect(1).out()).contains("Left as it was", "tie", "child");

        assertThat(Inspect.rows(target, "parent")).containsExactly("1", "2", "3");
        assertThat(Inspect.rows(target, "child")).containsExactly("1", "2", "3");
        assertThat(Inspect.definition(target, "child")).isEqualTo(definition);
        assertThatThrownBy(() -> target.execute("INSERT INTO child VALUES (4)"))
                .rootCause()
                .hasMessageContaining("tie");
        assertThat(Inspect.tables(target)).containsExactly("child", "parent");
    }

    @Test
    void aSwapKeepsAUsersRestrictKey() {
        open(TestServer.POSTGRES);
        source.execute("CREATE TABLE parent (id int PRIMARY KEY) SELECT 1 AS id");
        copy().expect(0);
        target.execute("CREATE TABLE child (id int CONSTRAINT tie REFERENCES parent ON DELETE RESTRICT)");
        String before = target.row("SELECT 'parent'::regclass::oid");

        copy().expect(0);

        assertThat(target.row("SELECT 'parent'::regclass::oid")).as("swapped").isNotEqualTo(before);
        assertThat(target.row("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'tie'"))
                .isEqualTo("FOREIGN KEY (id) REFERENCES parent(id) ON DELETE RESTRICT");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMMENT 'ours'",
                "MODIFY v varchar(9) COMMENT 'ours'",
                "MODIFY v varchar(9) COLLATE utf8mb4_swedish_ci",
                "DROP FOREIGN KEY tie, ADD CONSTRAINT ours FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE"
            })
    void whatAUserChangedInATableSurvives(String change) {
        open(TestServer.MARIADB);
        source.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9) COLLATE utf8mb4_nopad_bin, up int, KEY (up),"
                + " CONSTRAINT tie FOREIGN KEY (up) REFERENCES t (id)) COLLATE utf8mb4_nopad_bin");
        copy().expect(0);
        target.execute("ALTER TABLE t " + change);
        String definition = target.row("SHOW CREATE TABLE t");
        source.execute("INSERT INTO t VALUES (1, 'a', 1)");

        copy().expect(0);

        assertThat(target.row("SHOW CREATE TABLE t")).isEqualTo(definition);
        assertThat(Inspect.rows(target, "t")).containsExactly("1|a|1");
    }

    @OnBothTargets
    void aParentThatAUsersChildCouldNotPointAtIsLeft(TestServer server) {
        open(server);
        source.execute("CREATE TABLE parent (id int PRIMARY KEY, code int UNIQUE) SELECT 1 AS id, 7 AS code");
        copy().expect(0);
        target.execute("CREATE TABLE child (code int, FOREIGN KEY (code) REFERENCES parent (code))");
        source.execute("ALTER TABLE parent DROP INDEX code", "UPDATE parent SET id = 2");

        copy().expect(1);

        assertThat(Inspect.rows(target, "parent")).containsExactly("1|7");
        assertThat(Inspect.foreignKeys(target, "child")).containsExactly("code parent code");
        assertThat(Inspect.tables(target)).containsExactly("child", "parent");
    }

    @Test
    void theOptionsOfAMySqlTableSurvive() {
        open(TestServer.MARIADB);
        source.execute("CREATE TABLE packed (id int PRIMARY KEY)", "INSERT INTO packed VALUES (1)");
        copy().expect(0);
        target.execute("ALTER TABLE packed ROW_FORMAT=COMPRESSED KEY_BLOCK_SIZE=4 STATS_PERSISTENT=0");
        String definition = target.row("SHOW CREATE TABLE packed");
        source.execute("INSERT INTO packed VALUES (2)");

        copy().expect(0);

        assertThat(Inspect.rows(target, "packed")).containsExactly("1", "2");
        assertThat(target.row("SHOW CREATE TABLE packed")).isEqualTo(definition);
    }

    @OnBothTargets
    void whatAUserAddedToATableSurvives(TestServer server) {
        open(server);
        List<String> tables = List.of("viewed", "triggered", "granted", "indexed", "defaulted");
        tables.forEach(table ->
                source.execute("CREATE TABLE " + table + " (id int PRIMARY KEY, v int) SELECT 1 AS id, 1 AS v"));
        copy().expect(0);
        target.execute(
                "CREATE VIEW users_view AS SELECT v FROM viewed",
                "CREATE INDEX users_index ON indexed (v)",
                "ALTER TABLE defaulted ALTER COLUMN v SET DEFAULT 42",
                "GRANT SELECT ON granted TO PUBLIC");
        if (server == TestServer.POSTGRES) {
            target.execute(
                    "CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v = 99; RETURN NEW; END'",
                    "CREATE TRIGGER mark BEFORE UPDATE ON triggered FOR EACH ROW EXECUTE FUNCTION mark()");
        } else {
            target.execute("CREATE TRIGGER mark BEFORE UPDATE ON triggered FOR EACH ROW SET NEW.v = 99");
            closeLater(() -> target.execute("REVOKE SELECT ON granted FROM PUBLIC"));
        }

        for (int v = 2; v <= 3; v++) {
            for (String table : tables) {
                source.execute("UPDATE " + table + " SET v = " + v);
            }
            copy().expect(0);
        }

        tables.forEach(table -> assertThat(Inspect.rows(target, table)).containsExactly("1|3"));
        target.execute("UPDATE triggered SET v = 0", "INSERT INTO defaulted (id) VALUES (2)");
        assertThat(Inspect.rows(target, "users_view")).containsExactly("3");
        assertThat(Inspect.rows(target, "triggered")).containsExactly("1|99");
        assertThat(Inspect.rows(target, "defaulted")).contains("2|42");
        assertThat(Inspect.indexes(target, "indexed")).contains("users_index v");
        assertThat(target.rows(
                        server == TestServer.POSTGRES
                                ? "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'PUBLIC' AND table_schema = 'public'"
                                : "SELECT table_name FROM mysql.tables_priv WHERE db = DATABASE()"))
                .containsExactly("granted");
    }

    @Test
    void aTablesOwnerAndTheSettingsOfItsSequenceSurvive() {
        open(TestServer.POSTGRES);
        List<String> tables = List.of("owned", "shared", "plain");
        tables.forEach(table ->
                source.execute("CREATE TABLE " + table + " (id int AUTO_INCREMENT PRIMARY KEY) SELECT 1 AS id"));
        copy().expect(0);
        target.execute(
                "ALTER TABLE owned OWNER TO pg_monitor",
                "CREATE TABLE sharer (id int DEFAULT nextval('shared_id_seq'))",
                "INSERT INTO sharer SELECT FROM generate_series(1, 5)");
        String plain = target.row("SELECT 'plain'::regclass::oid");
        tables.forEach(table -> source.execute("INSERT INTO " + table + " VALUES (2)"));

        copy().expect(0);

        target.execute("SET ROLE pg_monitor", "INSERT INTO owned DEFAULT VALUES", "RESET ROLE");
        target.execute("INSERT INTO shared DEFAULT VALUES");
        assertThat(Inspect.rows(target, "owned")).containsExactly("1", "2", "3");
        assertThat(Inspect.rows(target, "shared")).containsExactly("1", "2", "7");
        assertThat(target.row("SELECT 'plain'::regclass::oid")).as("swapped").isNotEqualTo(plain);
    }

    @OnBothTargets
    void rowsThatDroverDidNotWriteNeedReplace(TestServer server) {
        open(server);
        List<String> tables = List.of("added_to", "made");
        tables.forEach(table -> source.execute("CREATE TABLE " + table + " (id int PRIMARY KEY) SELECT 1 AS id"));
        copy("--tables", "added_to").expect(0);
        target.execute("CREATE TABLE made (id int)", "INSERT INTO made VALUES (8)", "INSERT INTO added_to VALUES (9)");

        assertThat(copy().expect(1).out())
                .contains("added_to has rows that Drover did not put there", "made has rows that", "--replace");
        assertThat(Inspect.rows(target, "made")).containsExactly("8");
        assertThat(Inspect.rows(target, "added_to")).containsExactly("1", "9");

        copy("--replace").expect(0);
        tables.forEach(table -> assertThat(Inspect.rows(target, table)).containsExactly("1"));
        copy().expect(0);

        job("tables: [made], target: added_to");
        assertThat(runJob().expect(1).out()).contains("has rows copied from", "--replace");
    }

    @OnBothTargets
    void aTableIsNotCopiedOntoItselfByAnyAddress(TestServer server) throws IOException {
        open(server);
        target.execute("CREATE TABLE item (id int)", "INSERT INTO item VALUES (1)");
        for (String address :
                List.of(target.url(), closeLater(new Proxy(target)).url())) {
            assertThat(drover("copy", "--from", target.url(), "--to", address, "--replace")
                            .expect(1)
                            .out())
                    .contains("item is both a source and a target");
        }
        assertThat(Inspect.rows(target, "item")).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource(
            value = TestServer.class,
            names = {"H2", "MARIADB_AS_MYSQL"})
    void otherTargetsTakeACopyASecondOneAndAnAppend(TestServer server) {
        open(server);
        Shop.create(source, 40);
        copy().expect(0);
        Shop.nextEdition(source);
        copy().expect(0);
        assertThat(Shop.contents(target)).isEqualTo(Shop.contents(source));

        Shop.nextKeys(source);
        List<String> expected = Shop.sum(source, target);
        job("load: append");
        runJob().expect(0);

        assertThat(Shop.contents(target)).isEqualTo(expected);
        assertThatThrownBy(() -> target.execute("DELETE FROM " + target.quote("customer")))
                .rootCause()
                .hasMessageContaining("orders_customer");
    }
}
