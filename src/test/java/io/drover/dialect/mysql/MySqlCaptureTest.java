package io.drover.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.drover.dialect.Capture;
import io.drover.dialect.Positions;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.Trigger;
import io.drover.model.Column;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.testing.Scratch;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What change capture has to mind on MySQL and MariaDB alone, cascades aside. */
@ParameterizedClass
@EnumSource(names = {"BULK", "MYSQL"})
class MySqlCaptureTest {
    @Parameter
    Fixture.Route route;

    private Fixture db;
    private Scratch app;
    private Capture capture;

    @BeforeEach
    void open() throws SQLException {
        db = new Fixture(route);
        app = db.scratch;
        capture = db.dialect.capture();
    }

    @AfterEach
    void close() throws SQLException {
        if (db != null) {
            db.close();
        }
    }

    @Test
    void theApplicationKeepsItsIdsAndCounts() throws SQLException {
        app.execute(
                "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, v int) AUTO_INCREMENT = 500",
                "CREATE TABLE plain (id int PRIMARY KEY)");
        Triggers.install(db, "t", false, "id");
        Triggers.install(db, "plain", false, "id");
        app.execute("INSERT INTO t (v) VALUES (1), (2)");
        assertThat(app.row("SELECT LAST_INSERT_ID(), ROW_COUNT()")).isEqualTo("500|2");
        try (Statement statement = app.connection().createStatement()) {
            statement.executeUpdate("INSERT INTO plain VALUES (9)", Statement.RETURN_GENERATED_KEYS);
            try (ResultSet keys = statement.getGeneratedKeys()) {
                assertThat(keys.next()).isFalse();
            }
        }
        assertThat(app.row("SELECT LAST_INSERT_ID()")).isEqualTo("500");
    }

    @Test
    void theSessionsSettingsChangeNothing() throws SQLException {
        app.execute("CREATE TABLE t (`名` varchar(5), e enum('x'), at timestamp(3) NULL, d date)");
        Triggers.install(db, "t", true, "名", "at");
        app.execute(
                "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES" + (db.isMariaDb() ? ",EMPTY_STRING_IS_NULL" : "")
                        + "', time_zone = '+08:00'",
                "SET character_set_connection = latin1",
                "INSERT INTO t VALUES (_utf8mb4 X'F09F9880', 'none', '2024-01-01 08:00:00.5', '0000-00-00')",
                "SET NAMES utf8mb4, time_zone = '+00:00'");
        assertThat(app.row("SELECT `名`, e, CONCAT(CAST(at AS datetime(6))), CONCAT(d), cdc_shape > 0 FROM cdc_t"))
                .isEqualTo("😀||2024-01-01 00:00:00.500000|0000-00-00|1");
    }

    @Test
    void writesUnderLockTablesAreLoggedWhoeverHasReadTheShadow() throws SQLException {
        app.execute(
                "CREATE TABLE p (id int PRIMARY KEY)",
                "CREATE TABLE t (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                "INSERT INTO p VALUES (1), (2)");
        Triggers.install(db, "t", true, "id");
        // MariaDB's cache of open tables keeps the mark of the query that last read each.
        app.rows("SELECT 1 FROM cdc_t a, cdc_t b, cdc_t c, cdc_t d");
        app.execute(
                "LOCK TABLES t WRITE, p WRITE",
                "INSERT INTO t VALUES (1, 1), (2, 1)",
                "UPDATE t SET p = 2 WHERE id = 2",
                "DELETE FROM t WHERE id = 1",
                "DELETE FROM p WHERE id = 2",
                "UNLOCK TABLES");
        assertThat(app.rows("SELECT operation, id FROM cdc_t ORDER BY cdc_id"))
                .containsExactly("I|1", "I|2", "U|2", "D|1", "D|2");
    }

    @Test
    void anImageThatCannotBeKeptLeavesItsKey() throws SQLException {
        app.execute("CREATE TABLE t (id int PRIMARY KEY, v int)");
        Triggers.install(db, "t", true, "id");
        app.execute("ALTER TABLE t MODIFY v text", "INSERT INTO t VALUES (1, 'word')");
        assertThat(app.rows("SHOW WARNINGS")).isEmpty();
        app.execute("ALTER TABLE t DROP v", "UPDATE t SET id = 2");
        assertThat(app.rows("SELECT operation, id, cdc_shape FROM cdc_t ORDER BY cdc_id"))
                .containsExactly("I|1|0", "D|1|0", "I|2|0");
    }

    @Test
    void aLoginNeedsNoGrantOnTheShadowAndIsToldWhatItLacksToCapture() throws SQLException {
        String user = app.name() + "@'%'";
        app.execute("CREATE TABLE t (id int PRIMARY KEY)", "CREATE USER " + user, "GRANT ALL ON t TO " + user);
        try (Connection limited = DriverManager.getConnection(app.url().replaceFirst("\\?.*", ""), app.name(), "")) {
            Shadow shadow = Triggers.install(db, "t", false, "id");
            Sql.execute(limited, "INSERT INTO t VALUES (1)");
            assertThat(app.rows("SELECT id FROM cdc_t")).containsExactly("1");
            assertThat(capture.generations(Sql.on(limited), List.of(db.name("t"))))
                    .isEmpty();
            assertThat(capture.check(limited, shadow))
                    .hasSize(app.row("SELECT @@log_bin").equals("1") ? 2 : 1)
                    .contains(
                            new Server.Finding(false, "TRUNCATE will go unnoticed: GRANT PROCESS ON *.* to the user"));

            Row variables = new Row(Map.of("version", app.row("SELECT VERSION()"), "log_bin", "ON"));
            Capture logging = MySqlEngine.dialect(new Flavor(true, app.name(), variables, Set.of()))
                    .capture();
            assertThat(logging.check(db.session, shadow)).isEmpty();
            assertThat(logging.check(limited, shadow))
                    .anyMatch(it -> it.blocking() && it.message().contains("log_bin_trust_function_creators"));
        } finally {
            app.execute("DROP USER " + user);
        }
    }

    @Test
    void aDefinerThatMayNotInsertIsFoundByItselfAndByAnAdmin() throws SQLException {
        String user = "'" + app.name() + "'@'%'";
        String role = app.name() + "_r";
        app.execute("CREATE TABLE t (id int PRIMARY KEY)", "CREATE USER " + user, "CREATE ROLE " + role);
        try {
            app.execute("GRANT SELECT, INSERT, TRIGGER ON * TO " + user, "GRANT INSERT ON * TO " + role);
            List<Shadow> shadows = List.of(Triggers.install(db, "t", false, "id"));
            for (Trigger.Design design : Triggers.designs(db, shadows.get(0))) {
                app.execute("DROP TRIGGER " + design.name());
                design.create().forEach(sql -> app.execute(sql.replaceFirst("^CREATE", "CREATE DEFINER = " + user)));
            }
            try (Connection own = DriverManager.getConnection(app.url().replaceFirst("\\?.*", ""), app.name(), "")) {
                assertThat(capture.deniedTriggers(Sql.on(own), shadows)).isEmpty();
                app.execute("REVOKE INSERT ON * FROM " + user);
                assertThat(capture.deniedTriggers(Sql.on(own), shadows))
                        .isEqualTo(capture.deniedTriggers(Sql.on(db.session), shadows))
                        .extractingByKey(db.name("t"))
                        .asString()
                        .contains("`cdc_t` TO " + user, "_gaps` TO " + user);

                // Only MySQL gives a trigger its definer's role.
                app.execute(
                        "GRANT " + role + " TO " + user,
                        "SET DEFAULT ROLE " + role + (db.isMariaDb() ? " FOR " : " TO ") + user,
                        "INSERT INTO t VALUES (1)");
                assertThat(app.rows("SELECT id FROM cdc_t")).hasSize(db.isMariaDb() ? 0 : 1);
                assertThat(capture.deniedTriggers(Sql.on(own), shadows)).hasSize(db.isMariaDb() ? 1 : 0);

                String gaps = app.row("SHOW TABLES LIKE '%gaps'");
                app.execute("GRANT INSERT ON cdc_t TO " + user, "GRANT INSERT ON " + gaps + " TO " + user);
                assertThat(capture.deniedTriggers(Sql.on(own), shadows)).isEmpty();
            }
        } finally {
            app.execute("DROP USER " + user, "DROP ROLE " + role);
        }
    }

    @Test
    void aTableWithoutTransactionsIsRefused() throws SQLException {
        app.execute("CREATE TABLE t (id int PRIMARY KEY) ENGINE=MyISAM");
        assertThat(capture.check(db.session, Triggers.shadow(db, "t", false, "id")))
                .singleElement()
                .matches(it -> it.blocking() && it.message().contains("ENGINE=InnoDB"));
    }

    @Test
    void rowsThatLeaveWithoutATriggerChangeTheGeneration() throws SQLException {
        String name = "`订单-é`";
        app.execute("CREATE TABLE " + name + " (id int PRIMARY KEY) PARTITION BY RANGE (id)"
                + " (PARTITION a VALUES LESS THAN (5), PARTITION b VALUES LESS THAN (9))");
        List<TableName> tables = List.of(db.name("订单-é"));
        Map<TableName, String> last = capture.generations(Sql.on(db.session), tables);
        app.execute("INSERT INTO " + name + " VALUES (1), (6)", "DELETE FROM " + name);
        assertThat(capture.generations(Sql.on(db.session), tables)).hasSize(1).isEqualTo(last);
        for (String removal :
                List.of("TRUNCATE %s", "ALTER TABLE %s TRUNCATE PARTITION b", "ALTER TABLE %s DROP PARTITION a")) {
            app.execute(removal.formatted(name));
            Map<TableName, String> next = capture.generations(Sql.on(db.session), tables);
            assertThat(next).as(removal).hasSize(1).isNotEqualTo(last);
            last = next;
        }
    }

    @Test
    void stampingAndPurgingPassAnOpenTransaction() throws SQLException {
        app.execute("CREATE TABLE t (id int PRIMARY KEY)");
        TableName shadow = Triggers.install(db, "t", false, "id").name();
        Positions positions = capture.positions();
        Positions.Counter counter = new Positions.Counter() {
            private long last;

            @Override
            public long last(Connection connection) {
                return last;
            }

            @Override
            public long next(Connection connection) {
                return ++last;
            }
        };
        try (Connection open = app.connect()) {
            open.setAutoCommit(false);
            Sql.execute(open, "INSERT INTO t VALUES (-1)");
            app.execute(Fixture.insert("t", 1, 3, String::valueOf));
            Sql.execute(open, "INSERT INTO t VALUES (-2)");
            app.execute(Fixture.insert("t", 4, 4100, String::valueOf));
            Sql.execute(open, "INSERT INTO t VALUES (-3)");
            Sql.execute(db.session, "SET innodb_lock_wait_timeout = 1");
            if (!app.rows("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'").isEmpty()) {
                Sql.execute(db.session, "SET innodb_snapshot_isolation = ON");
            }

            Positions.Advance advance = positions.advance(db.session, shadow, "0", 100_000, counter);
            assertThat(advance).isEqualTo(new Positions.Advance("2", true));
            String purge = capture.purge(shadow, positions.upTo("2"), 4_000);
            assertThat(Sql.update(db.session, purge)).isEqualTo(4_000);
            assertThat(Sql.update(db.session, purge)).isEqualTo(100);
            assertThat(Sql.update(db.session, purge)).isZero();
            open.commit();
        }
        assertThat(app.rows("SELECT id FROM cdc_t WHERE " + positions.after("2")))
                .containsExactlyInAnyOrder("-1", "-2", "-3");
    }

    @Test
    void aWidenedColumnKeepsAllElse() throws SQLException {
        assumeTrue(db.isMariaDb(), "MySQL has no sequences");
        app.execute("CREATE SEQUENCE s", """
                CREATE TABLE t (
                  id smallint AUTO_INCREMENT PRIMARY KEY COMMENT 'it''s',
                  n smallint DEFAULT NEXTVAL(s),
                  at datetime(3) NOT NULL DEFAULT NOW(3) ON UPDATE NOW(3) INVISIBLE,
                  w varchar(5) COLLATE utf8mb4_nopad_bin NOT NULL DEFAULT 'a' CHECK (w <> 'b'),
                  x varchar(5) COLLATE gbk_bin DEFAULT '无') CHARSET latin1""");
        String before = app.row("SHOW CREATE TABLE t");
        Table table = db.describe("t");
        for (Column column : table.columns()) {
            String wider = widened(column.declaration());
            Column wanted = column.withType(db.dialect.types().parse(wider), wider);
            Sql.execute(db.session, db.dialect.ddl().alterColumn(table, column, wanted));
        }
        assertThat(app.row("SHOW CREATE TABLE t")).isNotEqualTo(before).isEqualTo(widened(before));
    }

    private static String widened(String sql) {
        return sql.replace("smallint(6)", "int(11)").replace("(3)", "(6)").replace("(5)", "(50)");
    }

    @Test
    void anAddedColumnDoesNotTakeItsTablesCharacterSet() throws SQLException {
        app.execute("CREATE TABLE t (id int) CHARSET latin1");
        Column note = Column.of("note", db.dialect.types().parse("varchar(5)"), "varchar(5)");
        Sql.execute(db.session, db.dialect.ddl().addColumn(db.name("t"), note));
        app.execute("INSERT INTO t VALUES (1, '😀')");
        assertThat(app.row("SELECT note FROM t")).isEqualTo("😀");
    }
}
