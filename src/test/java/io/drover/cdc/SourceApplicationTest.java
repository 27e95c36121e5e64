package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.drover.dialect.Database;
import io.drover.state.StateSchema;
import io.drover.testing.Drover;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the source's application and its DBA can go on doing while tables are captured. */
class SourceApplicationTest {

    /** Each table has one case. All is as it was by the next drain, so only the triggers can tell. */
    @ParameterizedTest
    @MethodSource(Site.SOURCES)
    void writesBetweenARenameAndItsReversalArrive(TestServer server) throws SQLException {
        try (Site site = new Site(server)) {
            Scratch source = site.source;
            site.create("rekeyed", "unshadowed");
            site.start();

            source.execute(
                    renameColumn(server, "rekeyed", "id", "k"),
                    "INSERT INTO rekeyed VALUES (4, 'd')",
                    "UPDATE rekeyed SET v = 'z' WHERE k = 1",
                    "DELETE FROM rekeyed WHERE k = 2",
                    renameColumn(server, "rekeyed", "k", "id"),
                    renameTable(server, "cdc_unshadowed", "away"),
                    "UPDATE unshadowed SET id = 9 WHERE id = 1",
                    renameTable(server, "away", "cdc_unshadowed"));
            site.cdc("drain").expect(0);
            site.assertInStep("rekeyed", "unshadowed");
            assertThat(Site.tables(source))
                    .filteredOn(name -> name.endsWith("_gaps"))
                    .hasSize(2)
                    .allMatch(name -> Site.count(source, name) == 0);
        }
    }

    @Test
    void aWriteWhileTheGapTableHasAnotherNameArrives() throws SQLException {
        try (Site site = new Site(TestServer.MARIADB)) {
            site.create("t");
            site.start();
            String gaps = site.source.row("SHOW TABLES LIKE '%gaps'");
            // The catalog has whole seconds.
            site.source.execute("DO SLEEP(1 - MICROSECOND(NOW(6)) / 1e6 + 0.02)");
            site.source.execute(
                    "RENAME TABLE " + gaps + " TO away", "DELETE FROM t WHERE id = 1", "RENAME TABLE away TO " + gaps);
            site.cdc("drain").expect(0);
            site.assertInStep("t");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "H2"})
    void aRenamedSchemaFailsNoWriteAndUninstallFindsItsTriggers(TestServer server) {
        try (Site site = new Site(server, server)) {
            Scratch source = site.source;
            source.execute("CREATE SCHEMA app");
            site.create("app.t");
            site.start("--tables", "app.*");

            source.execute("ALTER SCHEMA app RENAME TO v2", "INSERT INTO v2.t VALUES (4, 'd')");
            source.execute("DELETE FROM v2.t WHERE id = 1", "ALTER SCHEMA v2 RENAME TO app");
            site.cdc("drain", "--tables", "app.*").expect(0);
            assertThat(Site.rows(site.target, "app.t")).containsExactly("2|b", "3|c", "4|d");

            source.execute("ALTER SCHEMA app RENAME TO v2");
            site.cdc("uninstall", "--tables", "v2.t").expect(0);
            assertThat(site.triggers()).isEmpty();
            assertThat(tablesOfAllSchemas(source)).containsExactly("v2.t");
        }
    }

    @Test
    void uninstallLeavesNothingAfterTheDefaultSchemaIsRenamed() {
        try (Site site = new Site(TestServer.POSTGRES)) {
            site.source.execute("CREATE SCHEMA app");
            site.create("t", "app.u");
            site.cdc("install").expect(0);
            site.source.execute("ALTER SCHEMA public RENAME TO v2");

            site.cdc("uninstall", "--tables", "v2.t").expect(0);
            assertThat(tablesOfAllSchemas(site.source)).contains("v2.drover_capture", "app.cdc_u");
            site.cdc("uninstall").expect(0);

            assertThat(site.triggers()).isEmpty();
            assertThat(tablesOfAllSchemas(site.source)).containsExactly("app.u", "v2.t");
        }
    }

    @Test
    void movedTablesAreUninstalledOrCapturedAnewAndSoAreThoseWhoseRegistryIsLost() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            Scratch source = site.source;
            site.create("moved", "again");
            site.start();
            source.execute(
                    "CREATE SCHEMA other",
                    "ALTER TABLE moved SET SCHEMA other",
                    "ALTER TABLE cdc_moved SET SCHEMA other",
                    "ALTER TABLE again RENAME TO renamed",
                    "UPDATE other.moved SET v = 'z'");

            site.cdc("install", "--tables", "renamed").expect(0);
            assertThat(source.rows("SELECT tgname FROM pg_trigger WHERE tgrelid = 'renamed'::regclass"))
                    .hasSize(4)
                    .allMatch(name -> name.startsWith("drover_renamed_"));
            site.cdc("uninstall", "--tables", "moved,again").expect(0);
            source.execute("DROP TABLE drover_capture, drover_schedule");
            site.cdc("uninstall").expect(0);
            assertThat(site.triggers()).isEmpty();
            assertThat(tablesOfAllSchemas(source)).containsExactly("other.moved", "public.renamed");
        }
    }

    @Test
    void anUninstallWithoutItsRegistryFindsTheTriggersOnOtherTables() throws SQLException {
        try (Site site = new Site(TestServer.MARIADB)) {
            site.create("parent");
            site.source.execute("CREATE TABLE child (id int PRIMARY KEY REFERENCES parent (id) ON DELETE CASCADE)");
            site.cdc("install").expect(0);
            site.source.execute("DROP TABLE drover_capture");

            site.cdc("uninstall").expect(0);

            assertThat(site.triggers()).isEmpty();
            assertThat(Site.tables(site.source)).containsExactly("child", "parent");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
    void aDumpRestoresUnderAnotherNameAndTouchesNothingElse(TestServer server, @TempDir Path dir) throws Exception {
        try (Site site = new Site(server);
                Scratch restored = server.scratch()) {
            site.create("parent");
            site.source.execute(
                    "CREATE TABLE child (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
                    "INSERT INTO child VALUES (7, 1)");
            assertThat(site.cdc("install").expect(0).out().contains("remove the DEFINER clauses"))
                    .isEqualTo(server.isMySqlFamily());
            Path dump = Clients.dump(site.source, dir.resolve("dump.sql"));
            site.cdc("uninstall").expect(0);

            Clients.runScript(restored, dump);
            assertThat(site.triggers()).isEmpty();
            site.source.execute("INSERT INTO parent VALUES (4, 'd')");
            restored.execute("DELETE FROM parent WHERE id = 1");
            assertThat(restored.rows("SELECT id FROM cdc_parent UNION ALL SELECT id FROM cdc_child"))
                    .containsExactly("1", "7");
        }
    }

    /** Such a dump drops each trigger and function by its name, and then their schema. */
    @Test
    void aDumpThatCleansRestoresOverTriggersThatWereRenewedSince(@TempDir Path dir) throws Exception {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            String[] options = {"--tables", "app.*", "--capture", "rows"};
            site.source.execute("CREATE SCHEMA app");
            site.create("app.t");
            site.start(options);
            Path dump = Clients.dump(site.source, dir.resolve("dump.sql"), "--clean");
            site.source.execute("ALTER TABLE app.t ADD w int", "DELETE FROM app.t WHERE id = 1");
            site.cdc("drain", options).expect(0);

            Clients.runScript(site.source, dump);
            site.source.execute("INSERT INTO app.t VALUES (4, 'd')");
            site.cdc("drain", options).expect(0);
            assertThat(site.target.rows("SELECT id FROM app.t ORDER BY id")).containsExactly("1", "2", "3", "4");
            Clients.runScript(site.source, dump);
        }
    }

    @Test
    void anInstallTakesTheTriggersFromATableThatHasMovedToAnotherSchema() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            site.create("t");
            site.cdc("install").expect(0);
            site.source.execute("CREATE SCHEMA away", "ALTER TABLE t SET SCHEMA away");
            site.create("t");

            site.cdc("install", "--tables", "t").expect(0);
            site.source.execute("DELETE FROM t WHERE id = 1", "DELETE FROM away.t WHERE id = 2");
            assertThat(site.source.rows("SELECT id FROM cdc_t")).containsExactly("1");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void aCascadeFromAnotherDatabaseIsLoggedOrLeavesAGap(TestServer server) {
        try (Scratch other = server.scratch();
                Site site = new Site(server)) {
            other.execute("CREATE TABLE parent (id int PRIMARY KEY)", "INSERT INTO parent VALUES (1), (2), (3)");
            site.source.execute(
                    "CREATE TABLE child (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES " + other.name()
                            + ".parent (id) ON DELETE CASCADE)",
                    "INSERT INTO child VALUES (1, 1), (2, 2), (3, 3)");
            site.start();
            other.execute("DELETE FROM parent WHERE id = 1");
            assertThat(site.source.rows("SELECT id FROM cdc_child")).containsExactly("1");

            site.source.execute(renameColumn(server, "child", "id", "k"));
            other.execute("DELETE FROM parent WHERE id = 2");
            site.source.execute(renameColumn(server, "child", "k", "id"));
            site.cdc("drain").expect(0);
            assertThat(Site.rows(site.target, "child")).containsExactly("3|3");

            site.cdc("uninstall").expect(0);
            assertThat(other.rows("SHOW TRIGGERS")).isEmpty();
        }
    }

    @Test
    void theOwnerAndABackupRoleCanDumpWhatAMemberOfTheOwnersRoleInstalled(@TempDir Path dir) throws Exception {
        try (Site site = new Site(TestServer.POSTGRES)) {
            Scratch source = site.source;
            List<String> roles = List.of(source.name() + "_owner", source.name() + "_backup", source.name() + "_one");
            String installer = source.name() + "_installer";
            roles.forEach(role -> source.execute("CREATE ROLE " + role));
            try {
                source.execute(
                        "CREATE ROLE " + installer + " IN ROLE " + roles.get(0),
                        "GRANT CREATE ON SCHEMA public TO " + roles.get(0),
                        "SET ROLE " + roles.get(0));
                site.create("t", "u");
                source.execute("GRANT SELECT ON t, u TO " + roles.get(1), "GRANT SELECT ON t TO " + roles.get(2));
                source.execute("RESET ROLE");
                String url = source.url() + "&options=-c%20role=" + installer;
                Drover.run("cdc", "install", "--from", url).expect(0);
                try (Database database = Database.open("old", url, null, null)) {
                    // As a Kafka consumer does, which keeps its state in the source.
                    new StateSchema(database).create();
                }

                Clients.dump(source, dir.resolve("owner.sql"), "--role=" + roles.get(0));
                Clients.dump(source, dir.resolve("backup.sql"), "--role=" + roles.get(1));
                assertThat(source.rows("SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'public'"))
                        .containsExactly(roles.get(0));
                assertThat(source.row("SELECT has_table_privilege('" + roles.get(2) + "', 'cdc_t', 'SELECT')"))
                        .isEqualTo("f");
            } finally {
                String all = installer + ", " + String.join(", ", roles);
                source.execute("RESET ROLE", "DROP OWNED BY " + all + " CASCADE", "DROP ROLE " + all);
            }
        }
    }

    @Test
    void droversObjectsFollowTheTablesToANewOwner(@TempDir Path dir) throws Exception {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            Scratch source = site.source;
            String former = source.name() + "_former";
            String heir = source.name() + "_heir";
            String both = former + ", " + heir;
            source.execute("CREATE ROLE " + former, "CREATE ROLE " + heir);
            try {
                site.create("t");
                source.execute("GRANT CREATE ON SCHEMA public TO " + both, "ALTER TABLE t OWNER TO " + former);
                site.start();
                source.execute("ALTER TABLE t OWNER TO " + heir);

                // The former owner can give nothing away, but can let the new one read.
                String url = source.url() + "&options=-c%20role=" + former;
                Drover.run("cdc", "drain", "--from", url, "--to", site.target.url())
                        .expect(1);
                Clients.dump(source, dir.resolve("dump.sql"), "--role=" + heir);

                source.execute("DELETE FROM t WHERE id = 1");
                site.cdc("drain").expect(0);
                site.assertInStep("t");
                source.execute("REVOKE CREATE ON SCHEMA public FROM " + former);
                assertThat(source.rows("SELECT pg_describe_object(classid, objid, 0) FROM pg_shdepend"
                                + " WHERE refobjid = '" + former + "'::regrole"))
                        .isEmpty();
            } finally {
                source.execute("DROP OWNED BY " + both + " CASCADE", "DROP ROLE " + both);
            }
        }
    }

    @Test
    void aShadowTableThatItsOwnerMayNotWriteFailsNoWrite() {
        try (Site site = new Site(TestServer.POSTGRES)) {
            Scratch source = site.source;
            String owner = source.name() + "_owner";
            site.create("revoked", "secured");
            source.execute("CREATE ROLE " + owner);
            try {
                source.execute(
                        "GRANT CREATE ON SCHEMA public TO " + owner,
                        "ALTER TABLE revoked OWNER TO " + owner,
                        "ALTER TABLE secured OWNER TO " + owner);
                site.start();

                source.execute(
                        "REVOKE INSERT ON cdc_revoked FROM " + owner,
                        "ALTER TABLE cdc_secured ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                        "UPDATE revoked SET v = 'z'",
                        "DELETE FROM secured WHERE id = 1");
                assertThat(site.cdc("drain").expect(1).out()).contains("GRANT INSERT", "DISABLE ROW LEVEL SECURITY");

                source.execute(
                        "GRANT INSERT ON cdc_revoked TO " + owner,
                        "ALTER TABLE cdc_secured DISABLE ROW LEVEL SECURITY");
                site.cdc("drain").expect(0);
                site.assertInStep("revoked", "secured");
            } finally {
                source.execute("DROP OWNED BY " + owner + " CASCADE", "DROP ROLE " + owner);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
    void anInstallThatIsBlockedNamesTheSessionLetsWritersPassAndLeavesNothing(TestServer server) throws SQLException {
        try (Site site = new Site(server);
                Connection open = site.source.connect();
                Statement statement = open.createStatement()) {
            site.create("a", "b");
            open.setAutoCommit(false);
            statement.execute("UPDATE b SET v = 'open' WHERE id = 1");
            ResultSet id = statement.executeQuery(
                    server == TestServer.POSTGRES ? "SELECT pg_backend_pid()" : "SELECT CONNECTION_ID()");
            id.next();
            if (server == TestServer.MARIADB) {
                // A write then fails rather than queues.
                site.source.execute("SET lock_wait_timeout = 0");
            }

            var install = CompletableFuture.supplyAsync(() -> site.cdc("install", "--wait", "1s"));
            for (int i = 0; !install.isDone(); i++) {
                site.source.execute("UPDATE b SET v = '" + i + "' WHERE id = 2");
            }
            Drover.Outcome outcome = install.join().expect(1);
            assertThat(outcome.out())
                    .contains("b: waiting for the open transaction of session ", id.getString(1) + " (");
            assertThat(outcome.err()).contains(id.getString(1) + " (", "Nothing was installed.");
            assertThat(Site.tables(site.source)).containsExactly("a", "b");
            assertThat(site.triggers()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "POSTGRES", "SQLSERVER"})
    void anInstallMovesTheTriggersToTheTableThatHasTakenTheName(TestServer server) {
        try (Site site = new Site(server)) {
            assumeFalse(Site.isBabelfish(site.source), "Babelfish loses track of a renamed table's triggers");
            site.create("t");
            site.start();
            site.create("t_new");
            site.source.execute(renameTable(server, "t", "t_old"), renameTable(server, "t_new", "t"));

            site.cdc("install", "--tables", "t").expect(0);
            site.source.execute("DELETE FROM t WHERE id = 1", "DELETE FROM t_old WHERE id = 2");
            assertThat(site.source.rows("SELECT id FROM cdc_t")).containsExactly("1");
        }
    }

    @Test
    void triggersThatNameALostColumnAreRenewedOrDroppedSoThatADumpRestores(@TempDir Path dir) throws Exception {
        try (Site site = new Site(TestServer.MARIADB);
                Scratch restored = TestServer.MARIADB.scratch()) {
            site.create("rekeyed", "narrowed");
            site.start("--capture", "rows");
            site.source.execute("ALTER TABLE rekeyed RENAME COLUMN id TO k", "ALTER TABLE narrowed DROP v");

            assertThat(site.cdc("drain").expect(1).out()).contains("Its key is no longer (id)");
            Clients.runScript(restored, Clients.dump(site.source, dir.resolve("dump.sql")));

            site.source.execute("DELETE FROM rekeyed WHERE k = 1", "ALTER TABLE rekeyed RENAME COLUMN k TO id");
            assertThat(site.cdc("drain").expect(1).out()).contains("drover cdc install");
            site.start();
            site.assertInStep("rekeyed");
        }
    }

    @Test
    void aLoginThatCannotSeeTheTriggersDropsNoShadowTable() throws SQLException {
        try (Site site = new Site(TestServer.MARIADB)) {
            Scratch source = site.source;
            site.create("t");
            site.cdc("install").expect(0);
            List<String> tables = Site.tables(source);
            String user = source.name();
            source.execute("CREATE USER " + user + " IDENTIFIED BY 'pw'");
            try {
                source.execute("GRANT SELECT, DELETE, DROP ON " + user + ".* TO " + user);
                String url = source.url().replaceFirst("\\?.*", "?user=" + user + "&password=pw");
                assertThat(Drover.run("cdc", "uninstall", "--from", url)
                                .expect(1)
                                .err())
                        .contains("TRIGGER");
                assertThat(Site.tables(source)).isEqualTo(tables);
            } finally {
                source.execute("DROP USER " + user);
            }
        }
    }

    private static List<String> tablesOfAllSchemas(Scratch database) {
        return database.rows("SELECT table_schema || '.' || table_name FROM information_schema.tables").stream()
                .map(Site::lower)
                .filter(name -> !name.matches("(pg_catalog|information_schema)\\..*"))
                .sorted()
                .toList();
    }

    private static String renameColumn(TestServer server, String table, String from, String to) {
        return server == TestServer.SQLSERVER
                ? "EXEC sp_rename '" + table + "." + from + "', '" + to + "', 'COLUMN'"
                : "ALTER TABLE " + table + " RENAME COLUMN " + from + " TO " + to;
    }

    private static String renameTable(TestServer server, String from, String to) {
        return server == TestServer.SQLSERVER
                ? "EXEC sp_rename '" + from + "', '" + to + "', 'OBJECT'"
                : "ALTER TABLE " + from + " RENAME TO " + to;
    }
}
