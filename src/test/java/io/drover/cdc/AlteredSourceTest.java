package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.drover.testing.JsonNode;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a DBA does to captured tables. Each table has one case, so that they share the commands. */
class AlteredSourceTest {
    @ParameterizedTest
    @CsvSource({
        "POSTGRES, MARIADB, keys",
        "MARIADB, POSTGRES, rows",
        "H2, H2, keys",
        "POSTGRES, SQLSERVER, rows",
        "MYSQL, MYSQL, keys"
    })
    void changedColumnsReachTheTarget(TestServer from, TestServer to, String capture) {
        try (Site site = new Site(from, to)) {
            Scratch source = site.source;
            assumeFalse(Site.isBabelfish(site.target), "Babelfish cannot make a column nullable");
            site.create("gains", "widens");
            source.execute(
                    "CREATE TABLE loosens (id int PRIMARY KEY, v varchar(10) NOT NULL)",
                    "CREATE TABLE loses (id int PRIMARY KEY, v varchar(10) NOT NULL, w int)",
                    "INSERT INTO loses VALUES (1, 'kept', 1)",
                    "CREATE TABLE numbers (id int PRIMARY KEY, v decimal(5, 1))");
            site.start("--capture", capture);

            source.execute(
                    "ALTER TABLE gains ADD filled int DEFAULT 7 NOT NULL",
                    "ALTER TABLE gains ADD later varchar(5)",
                    "INSERT INTO gains VALUES (4, 'd', 8, 'new')",
                    retype(from, "widens", "v", "varchar(40)"),
                    retype(from, "widens", "id", "bigint"),
                    "INSERT INTO widens VALUES (5000000000, 'more than ten letters')",
                    retype(from, "numbers", "v", "decimal(12, 3)"),
                    "INSERT INTO numbers VALUES (1, 123456789.125)",
                    from.isMySqlFamily()
                            ? retype(from, "loosens", "v", "varchar(10) NULL")
                            : "ALTER TABLE loosens ALTER COLUMN v DROP NOT NULL",
                    "INSERT INTO loosens VALUES (1, NULL)",
                    "ALTER TABLE loses DROP COLUMN v",
                    "INSERT INTO loses VALUES (2, 2)");

            assertThat(Site.lower(
                            site.cdc("drain", "--capture", capture).expect(0).out()))
                    .contains(
                            "gains: column filled was added",
                            "widens: column v is now",
                            "loses: column v is no longer");
            source.execute("UPDATE gains SET later = 'again' WHERE id = 1");
            assertThat(site.cdc("drain", "--capture", capture).expect(0).out()).doesNotContain("Column");
            site.assertInStep("gains", "widens", "numbers", "loosens");
            assertThat(Site.rows(site.target, "loses")).containsExactly("1|kept|1", "2|NULL|2");
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, MARIADB", "MARIADB, POSTGRES"})
    void aForeignKeyThatDroverCopiedFollowsTheSource(TestServer from, TestServer to) {
        try (Site site = new Site(from, to)) {
            String link = "ALTER TABLE child ADD CONSTRAINT copied FOREIGN KEY (a) REFERENCES parent (id)";
            site.create("parent");
            site.source.execute(
                    "CREATE TABLE child (id int PRIMARY KEY, a int, b int)",
                    link,
                    "INSERT INTO child VALUES (1, 1, 2)");
            site.start();
            site.target.execute("ALTER TABLE child ADD CONSTRAINT by_hand FOREIGN KEY (b) REFERENCES parent (id)");
            site.source.execute(
                    "ALTER TABLE child DROP CONSTRAINT copied",
                    "DELETE FROM parent WHERE id < 3",
                    "INSERT INTO child VALUES (2, 99, 3)");

            assertThat(site.cdc("drain").expect(3).out()).contains("copied was dropped");
            assertThat(Site.rows(site.target, "parent")).containsExactly("2|b", "3|c");
            String cause = site.target.row("SELECT cause FROM drover_reject");
            assertThat(cause).contains("by_hand");
            site.target.execute(cause.substring(cause.indexOf("ALTER TABLE")));

            site.source.execute("UPDATE child SET a = 3", link);
            assertThat(site.cdc("drain").expect(0).out()).contains("copied was put back");
            site.assertInStep("parent", "child");
            assertThatThrownBy(() -> site.target.execute("DELETE FROM parent")).hasStackTraceContaining("copied");
        }
    }

    @ParameterizedTest
    @MethodSource(Site.SOURCES)
    void whatCannotBeFollowedStopsItsTableUntilItIsMended(TestServer server) {
        try (Site site = new Site(server)) {
            Scratch source = site.source;
            site.create("sound", "robbed", "gone", "unshadowed");
            site.start();
            source.execute(
                    "DROP TRIGGER " + site.triggerOn("robbed") + (server == TestServer.POSTGRES ? " ON robbed" : ""),
                    "DELETE FROM robbed WHERE id = 1",
                    "DROP TABLE gone",
                    "DROP TABLE cdc_unshadowed",
                    "UPDATE sound SET v = 'z'");

            assertThat(site.cdc("drain").expect(1).out())
                    .contains(
                            "was dropped, so changes are escaping",
                            "It was dropped or renamed",
                            "is gone",
                            "drover cdc install");
            site.assertInStep("sound");
            for (List<JsonNode> status : List.of(site.status(), site.statusAtTarget())) {
                assertThat(Site.byTable(status, "state"))
                        .containsAllEntriesOf(Map.of("robbed", "failed", "gone", "failed", "unshadowed", "failed"));
                assertThat(Site.byTable(status, "problems")).containsEntry("sound", "[]");
                assertThat(Site.byTable(status, "problems").get("robbed")).contains("drover cdc install");
            }

            site.cdc("uninstall", "--tables", "gone").expect(0);
            site.cdc("install").expect(0);
            assertThat(Site.byTable(site.status(), "state"))
                    .isEqualTo(Map.of("sound", "following", "robbed", "comparing", "unshadowed", "comparing"));
            source.execute("UPDATE unshadowed SET v = 'z'");
            site.cdc("drain").expect(0);
            site.assertInStep("robbed", "unshadowed");
        }
    }

    @Test
    void aTimestampKeyOfMySqlMayGainDigits() {
        try (Site site = new Site(TestServer.MYSQL)) {
            site.source.execute(
                    "CREATE TABLE t (at timestamp PRIMARY KEY, v int)",
                    "INSERT INTO t VALUES ('2024-01-01 10:00:00', 1)");
            site.start();

            site.source.execute(
                    "ALTER TABLE t MODIFY at timestamp(6) NOT NULL",
                    "SET time_zone = '+00:00'",
                    "INSERT INTO t VALUES ('2024-01-01 10:00:00.7', 2), ('2038-01-19 03:14:07.9', 3)");
            site.cdc("drain").expect(0);

            assertThat(site.target.rows("SELECT v, to_char(at, 'MS') FROM t ORDER BY v"))
                    .containsExactly("1|000", "2|700", "3|900");
        }
    }

    @Test
    void aNewLabelReachesATargetThatHasTheSameType() {
        try (Site site = new Site(TestServer.MARIADB, TestServer.MARIADB)) {
            site.source.execute("CREATE TABLE t (id int PRIMARY KEY, v enum('a', 'b'))");
            site.start();
            site.source.execute("ALTER TABLE t MODIFY v enum('a', 'b', 'c')", "INSERT INTO t VALUES (1, 'c')");

            site.cdc("drain").expect(0);
            site.assertInStep("t");
        }
    }

    @Test
    void aTriggerThatWasOffForAWhileIsMadeUpFor() {
        try (Site site = new Site(TestServer.POSTGRES)) {
            site.create("unseen", "off");
            site.start();
            site.source.execute(
                    "ALTER TABLE unseen DISABLE TRIGGER ALL; UPDATE unseen SET v = 'z'; ALTER TABLE unseen ENABLE TRIGGER ALL",
                    "ALTER TABLE off DISABLE TRIGGER ALL; UPDATE off SET v = 'z'");

            assertThat(site.cdc("drain").expect(1).out()).contains("off: Its trigger", "was disabled");
            site.assertInStep("unseen");

            site.source.execute("ALTER TABLE off ENABLE TRIGGER ALL");
            site.cdc("drain").expect(0);
            site.assertInStep("off");
        }
    }

    /** ENABLE TRIGGER turns a trigger that fired always into one that a replica's session passes by. */
    @Test
    void triggersThatWereEnabledAgainLogTheWritesOfAReplicaToo() {
        try (Site site = new Site(TestServer.POSTGRES)) {
            site.create("t");
            site.source.execute(
                    "CREATE TABLE split (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                    "CREATE TABLE low PARTITION OF split FOR VALUES FROM (0) TO (10)");
            site.start();
            site.source.execute(
                    "ALTER TABLE t DISABLE TRIGGER ALL; ALTER TABLE t ENABLE TRIGGER ALL",
                    "ALTER TABLE low DISABLE TRIGGER ALL; ALTER TABLE low ENABLE TRIGGER ALL",
                    "SET session_replication_role = replica");

            for (int id = 4; id <= 5; id++) {
                site.source.execute("INSERT INTO t VALUES (" + id + ", 'z')", "INSERT INTO low VALUES (" + id + ")");
                site.cdc("drain").expect(0);
                site.assertInStep("t", "split");
            }
            assertThat(site.source.rows("SELECT id FROM cdc_t UNION ALL SELECT id FROM cdc_split"))
                    .containsExactly("5", "5");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aChangedKeyStopsItsTableAndTruncateIsSeen(TestServer server) {
        try (Site site = new Site(server)) {
            site.create("rekeyed", "emptied");
            site.start();
            site.source.execute(
                    "ALTER TABLE rekeyed DROP "
                            + (server == TestServer.POSTGRES ? "CONSTRAINT rekeyed_pkey" : "PRIMARY KEY")
                            + ", ADD PRIMARY KEY (id, v)",
                    "INSERT INTO rekeyed VALUES (1, 'twin')",
                    "TRUNCATE TABLE emptied",
                    "INSERT INTO emptied VALUES (9, 'z')");

            assertThat(site.cdc("drain").expect(1).out())
                    .contains("rekeyed: Its key is no longer (id)", "drop its targets");
            site.assertInStep("emptied");

            site.target.execute("DROP TABLE rekeyed");
            site.start();
            site.assertInStep("rekeyed");
        }
    }

    private static String retype(TestServer server, String table, String column, String type) {
        return "ALTER TABLE " + table
                + (server.isMySqlFamily() ? " MODIFY " + column + " " : " ALTER COLUMN " + column + " SET DATA TYPE ")
                + type;
    }
}
