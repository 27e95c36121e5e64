package io.drover.dialect.h2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.Column;
import io.drover.model.Table;
import io.drover.testing.Captured;
import io.drover.testing.ScratchDialect;
import io.drover.testing.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class H2CaptureTest extends ScratchDialect {
    H2CaptureTest() {
        super(TestServer.H2);
    }

    @Test
    void aWriterNeedsNoNewGrant() throws SQLException {
        scratch.execute(
                "CREATE TABLE granted (id INT)", "CREATE USER app PASSWORD 'p'", "GRANT INSERT ON granted TO app");
        Captured captured = new Captured(database, "GRANTED", false, "ID");
        try (Connection app = DriverManager.getConnection(scratch.url().split(";", -1)[0], "app", "p")) {
            Sql.execute(app, "INSERT INTO granted VALUES (1)");
            assertThat(dialect.capture().check(app, captured.shadow()))
                    .singleElement()
                    .matches(Server.Finding::blocking);
        }
        assertThat(dialect.capture().check(scratch.connection(), captured.shadow()))
                .isEmpty();
        assertThat(captured.take()).containsExactly("I|1");
    }

    @Test
    void installingWaitsForEarlierWriters() throws SQLException {
        scratch.execute("CREATE TABLE busy (id INT)");
        Captured captured = new Captured(database, "BUSY", false, "ID");
        List<String> create = captured.designs().get(0).create();
        try (Connection impatient = scratch.connect()) {
            Sql.execute(impatient, "SET LOCK_TIMEOUT 1");
            Sql.transaction(scratch.connection(), writer -> {
                Sql.execute(writer, "INSERT INTO busy VALUES (1)");
                assertThatThrownBy(() -> Sql.execute(impatient, create.get(create.size() - 1)))
                        .hasMessageContaining("Timeout trying to lock table");
            });
        }
    }

    @Test
    void imagesHoldTheTypesThatAreReadAsText() throws SQLException {
        scratch.execute("CREATE TABLE odd (id INT, e ENUM('x', 'y'), i INTERVAL DAY, j JSON, c CLOB, b BLOB,"
                + " z TIME WITH TIME ZONE, g GEOMETRY, a INT ARRAY)");
        Captured captured = new Captured(database, "ODD", true, "ID");
        scratch.execute("INSERT INTO odd VALUES (1, 'y', INTERVAL '2' DAY, JSON '{\"a\":1}', 'long', X'01',"
                + " '10:00:00+02', 'POINT (1 2)', ARRAY[1])");
        List<Column> kept = captured.shadow().kept();

        assertThat(captured.takeValues(9, kept.stream().map(Column::name).toList()))
                .containsExactlyElementsOf(captured.read(kept, "odd"));
    }

    @Test
    void aColumnOfAnotherTypeLeavesAMereKey() throws SQLException {
        scratch.execute("CREATE TABLE retyped (id INT, n INT)");
        Captured captured = new Captured(database, "RETYPED", true, "ID");
        scratch.execute("ALTER TABLE retyped ALTER COLUMN n VARCHAR(9)", "INSERT INTO retyped VALUES (1, 'word')");
        assertThat(captured.take(9, List.of("CDC_SHAPE"))).containsExactly("I|1|0");
    }

    @Test
    void alteringAColumnFailsRatherThanRound() throws SQLException {
        scratch.execute("CREATE TABLE price (n NUMERIC(5, 2))", "INSERT INTO price VALUES (1.25)");
        Table table = describe("PRICE");
        Column column = table.column("N");
        List<String> alter =
                dialect.ddl().alterColumn(table, column, dialect.types().retype(column, "NUMERIC(9, 1)"));
        assertThatThrownBy(() -> run(alter)).hasMessageContaining("a value of N would change");
        assertThat(scratch.row("SELECT n FROM price")).isEqualTo("1.25");
    }
}
