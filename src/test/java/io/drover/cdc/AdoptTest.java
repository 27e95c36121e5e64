package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code cdc install --adopt}, on a set-up whose triggers log only new keys. */
class AdoptTest {
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "POSTGRES", "SQLSERVER", "MYSQL"})
    void aHandMadeSetUpIsTakenOverAndItsTargetReconciledOnce(TestServer server) throws SQLException {
        try (Site site = new Site(server)) {
            Scratch source = site.source;
            String schedule = source.name() + "_schedule";
            site.create("orders");
            site.target.execute(
                    "CREATE TABLE orders (id int PRIMARY KEY, v varchar(10))",
                    "INSERT INTO orders VALUES (1, 'a'), (2, 'b'), (3, 'c')");
            setUpByHand(source, schedule);
            source.execute("UPDATE orders SET id = 7 WHERE id = 1", "INSERT INTO orders VALUES (4, 'd')");

            assertThat(site.cdc("install").expect(1).err()).contains("cdc_orders exists", "--adopt");
            assertThat(site.cdc("install", "--adopt").expect(0).out())
                    .containsSubsequence(
                            "Replacing the trigger orders_log", "INSERT INTO cdc_orders", "orders: installed")
                    .doesNotContain("unrelated");
            assertThat(site.triggers()).contains("unrelated").noneMatch(name -> name.startsWith("orders_log"));
            assertThat(source.rows("SELECT id, operation FROM cdc_orders ORDER BY id"))
                    .containsExactly("4|I", "7|U");

            assertThat(site.cdc("drain", "--json")
                            .expect(0)
                            .json()
                            .get("jobs", 0, "identical")
                            .number())
                    .isEqualTo(2);
            site.assertInStep("orders");
            assertThat(Site.tables(site.target))
                    .filteredOn(name -> !name.startsWith("drover_"))
                    .containsExactly("orders");
            assertThat(source.rows("SELECT table_name FROM " + schedule + " WHERE start_time > '2020-01-01'"))
                    .containsExactly("orders");

            source.execute("UPDATE orders SET id = 8 WHERE id = 7");
            assertThat(site.cdc("drain", "--json")
                            .expect(0)
                            .json()
                            .get("jobs", 0, "identical")
                            .number())
                    .isZero();
            site.assertInStep("orders");

            try (Scratch other = TestServer.H2.scratch()) {
                other.execute(
                        "CREATE TABLE orders (id int PRIMARY KEY, v varchar(10))",
                        "INSERT INTO orders VALUES (2, 'mine')");
                assertThat(Site.cdc("drain", source, other).expect(1).out()).contains("--replace");
                assertThat(Site.rows(other, "orders")).containsExactly("2|mine");
            }

            site.cdc("uninstall").expect(0);
            assertThat(Site.tables(source)).containsExactly("orders", schedule);
        }
    }

    /** Each table stands for one adoption that was killed, after one more statement than the last. */
    @Test
    void whereverAnAdoptionIsKilledTheNextCompletesIt() {
        try (Site site = new Site(TestServer.POSTGRES, TestServer.POSTGRES)) {
            site.create("first");
            site.cdc("install").expect(0);
            List<String> tables = new ArrayList<>();
            for (boolean more = true; more; ) {
                String table = "t" + tables.size();
                tables.add(table);
                site.create(table);
                site.source.execute(
                        "CREATE TABLE cdc_" + table + " AS SELECT 1 AS id, 'U' AS operation",
                        "CREATE FUNCTION log_" + table
                                + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO cdc_" + table
                                + " VALUES (NEW.id, 'I'); RETURN NULL; END $$",
                        "CREATE TRIGGER log AFTER INSERT ON " + table + " FOR EACH ROW EXECUTE FUNCTION log_" + table
                                + "()");
                String script = site.cdc("install", "--adopt", "--dry-run", "--tables", table)
                        .expect(0)
                        .out();
                List<String> statements = List.of(script.substring(script.indexOf("INSERT INTO drover_capture"))
                        .split("(?<=;)\\R(?=DO |CREATE (TABLE|OR)|ALTER TABLE \\S+ RENAME|INSERT INTO|DROP TABLE)"));
                statements.subList(0, tables.size()).forEach(site.source::execute);
                site.source.execute("INSERT INTO " + table + " VALUES (4, 'd')");
                more = tables.size() < statements.size();
            }
            assertThat(tables).hasSizeGreaterThan(10);

            site.cdc("install", "--adopt").expect(0);
            for (String table : tables) {
                site.source.execute(
                        "DELETE FROM " + table + " WHERE id = 2", "INSERT INTO " + table + " VALUES (5, 'e')");
                assertThat(site.source.rows("SELECT DISTINCT id, operation FROM cdc_" + table + " WHERE id <> 4"))
                        .as(table)
                        .containsExactlyInAnyOrder("1|U", "2|D", "5|I");
            }
            assertThat(site.triggers()).hasSize(4 * (tables.size() + 1));
        }
    }

    private static void setUpByHand(Scratch source, String schedule) {
        String time = source.server() == TestServer.POSTGRES ? "timestamp" : "datetime";
        source.execute(
                "CREATE TABLE cdc_orders (id int, operation varchar(10), operation_time " + time + ")",
                "CREATE INDEX by_time ON cdc_orders (operation_time)",
                "CREATE TABLE " + schedule + " (table_name varchar(50), start_time "
                        + (source.server() == TestServer.POSTGRES ? time : "varchar(19)") + ")",
                "INSERT INTO " + schedule + " VALUES ('orders', '2019-01-01'), ('retired', '2019-01-01')");
        for (String event : List.of("INSERT", "UPDATE", "DELETE")) {
            String values = "id, '" + event.charAt(0) + "', CURRENT_TIMESTAMP";
            boolean isDelete = event.equals("DELETE");
            createTrigger(
                    source,
                    "orders_log_" + event.substring(0, 1).toLowerCase(Locale.ROOT),
                    event,
                    source.server() == TestServer.SQLSERVER
                            ? "INSERT INTO cdc_orders SELECT " + values
                                    + (isDelete ? " FROM deleted" : " FROM inserted")
                            : "INSERT INTO cdc_orders VALUES (" + (isDelete ? "OLD." : "NEW.") + values + ")");
        }
        createTrigger(source, "unrelated", "DELETE", "DELETE FROM " + schedule + " WHERE 1 = 0");
    }

    private static void createTrigger(Scratch source, String name, String event, String action) {
        String head = "CREATE TRIGGER " + name + " AFTER " + event + " ON orders FOR EACH ROW ";
        source.execute(
                switch (source.server()) {
                    case POSTGRES ->
                        "CREATE FUNCTION " + name + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + action
                                + "; RETURN NULL; END $$; " + head + "EXECUTE FUNCTION " + name + "()";
                    case SQLSERVER -> "CREATE TRIGGER " + name + " ON orders AFTER " + event + " AS " + action;
                    default -> head + action;
                });
    }
}
