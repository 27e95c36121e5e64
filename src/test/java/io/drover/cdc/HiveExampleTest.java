package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.drover.testing.Broker;
import io.drover.testing.Drover;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No Hive runs here. The files are read as its JsonSerDe reads them, a line at a time, and H2 runs the view. */
class HiveExampleTest {
    private static final Path EXAMPLES = Path.of("routes", "examples");
    private static final List<String> COLUMNS =
            List.of("id", "note", "total", "placed", "scan", "_op", "_time", "_sequence");

    @TempDir
    Path dir;

    @Test
    void theViewOfTheFilesEqualsTheSource() throws Exception {
        try (Scratch source = TestServer.H2.scratch();
                Scratch hive = TestServer.H2.scratch()) {
            source.execute(
                    "CREATE TABLE orders (id BIGINT PRIMARY KEY, note VARCHAR(200), total DECIMAL(20, 4), placed TIMESTAMP, scan VARBINARY(9))",
                    "INSERT INTO orders VALUES (1, U&'a,b\\0009\"\\000A\\000D\\0001中😀${body}', 1234567890123456.7891, '2020-02-29 12:00:00.123456', X'00ff0a')",
                    "INSERT INTO orders (id, note) VALUES (2, NULL), (3, ''), (4, '\\N'), (5, 'null'), (6, 'goes'), (7, 'old')");
            Files.copy(
                    EXAMPLES.resolve("hive.xml"),
                    Files.createDirectory(dir.resolve("routes")).resolve("hive.xml"));
            Files.writeString(dir.resolve("application.properties"), "hive.dir=" + dir.resolve("warehouse"));
            Drover.project(
                    dir,
                    source,
                    hive,
                    "jobs: [{name: lake, mode: cdc, from: old, names: lower, fan_out: 'direct:hive'}]");
            cdc("install");
            cdc("drain");
            source.execute(
                    "DELETE FROM orders WHERE id = 6",
                    "UPDATE orders SET note = 'new' WHERE id = 7",
                    "INSERT INTO orders (id) VALUES (8)");
            cdc("drain");

            String ddl = Files.readString(EXAMPLES.resolve("hive.sql"));
            hive.execute(
                    ddl.substring(ddl.indexOf("CREATE EXTERNAL"), ddl.indexOf("PARTITIONED BY"))
                            .replace("EXTERNAL ", "")
                            .replace("STRING", "VARCHAR")
                            .replace("BINARY", "VARBINARY"),
                    ddl.substring(ddl.indexOf("CREATE VIEW")));
            try (Stream<Path> files = Files.walk(dir.resolve("warehouse"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    load(file, hive);
                }
            }
            String rows = "SELECT id, note IS NULL, note, total, placed, RAWTOHEX(scan) FROM %s ORDER BY id";
            assertThat(hive.rows(rows.formatted("orders_current")))
                    .hasSize(7)
                    .isEqualTo(source.rows(rows.formatted("orders")));
        }
    }

    private void load(Path file, Scratch hive) throws Exception {
        for (String line : Files.readAllLines(file)) {
            JsonNode row = Broker.json(line);
            assertThat(dir.relativize(file).toString())
                    .matches("warehouse/orders/dt=" + row.get("_time").asText().substring(0, 10) + "/[^._].*\\.json");
            assertThat(row.fieldNames()).toIterable().isSubsetOf(COLUMNS);
            try (PreparedStatement insert =
                    hive.connection().prepareStatement("INSERT INTO orders_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)")) {
                for (int i = 0; i < COLUMNS.size(); i++) {
                    String text = row.hasNonNull(COLUMNS.get(i))
                            ? row.get(COLUMNS.get(i)).asText()
                            : null;
                    insert.setObject(
                            i + 1,
                            text != null && COLUMNS.get(i).equals("scan")
                                    ? Base64.getDecoder().decode(text)
                                    : text);
                }
                insert.executeUpdate();
            }
        }
    }

    private void cdc(String command) {
        Drover.run("cdc", command, "--dir", dir.toString()).expect(0);
    }
}
