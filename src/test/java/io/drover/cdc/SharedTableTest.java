package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No job changes the rows that another source has written to its table. */
class SharedTableTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, region varchar(4), v int)";

    private final Site site = new Site(TestServer.H2, TestServer.POSTGRES);
    private final Scratch west = TestServer.H2.scratch();

    @TempDir
    Path dir;

    @AfterEach
    void close() {
        try (site) {
            west.close();
        }
    }

    private void createRegions() {
        site.source.execute(TABLE, "INSERT INTO t VALUES (1, 'east', 1), (2, 'east', 1)");
        west.execute(TABLE, "INSERT INTO t VALUES (11, 'west', 1)");
        site.target.execute(TABLE);
    }

    private void configure(String eastKeys, String westKeys) {
        Drover.project(dir, site.source, site.target, """
                jobs:
                  - {name: east, from: old, to: new, tables: [t], %s}
                  - {name: west, from: "%s", to: new, tables: [t], %s}
                """.formatted(eastKeys, west.url(), westKeys));
    }

    private Drover.Outcome run(String job, String... more) {
        return Drover.run(Stream.concat(Stream.of("run", "--once", job, "--dir", dir.toString()), Stream.of(more))
                .toArray(String[]::new));
    }

    private List<String> rows() {
        return site.target.rows("SELECT * FROM t ORDER BY id");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mode: sync, where: region = '%s'",
                "mode: sync, target_where: region = '%s'",
                "mode: incremental, watermark: v, where: region = '%s'",
                "mode: migrate, where: region = '%s'",
                "mode: cdc, target_where: region = '%s'"
            })
    void aRowWithTheKeyOfAnotherSourcesRowIsRejected(String keys) {
        createRegions();
        configure(keys.formatted("east"), keys.formatted("west"));
        if (keys.contains("cdc")) {
            Drover.run("cdc", "install", "--dir", dir.toString()).expect(0);
        }
        run("east").expect(0);
        run("west").expect(0);

        west.execute("INSERT INTO t VALUES (1, 'west', 2), (12, 'west', 2)", "UPDATE t SET v = 2");
        run("west").expect(3);

        assertThat(rows()).containsExactly("1|east|1", "2|east|1", "11|west|2", "12|west|2");
    }

    @Test
    void eachOfTwoConditionsOfOneSourceIsKnown() {
        createRegions();
        site.source.execute("INSERT INTO t VALUES (3, 'mid', 1)");
        Drover.project(dir, site.source, site.target, """
                jobs:
                  - {name: east, mode: sync, from: old, to: new, where: region = 'east'}
                  - {name: mid, mode: sync, from: old, to: new, where: region = 'mid'}
                  - {name: west, mode: sync, from: "%s", to: new, where: region = 'west'}
                """.formatted(west.url()));
        List.of("east", "mid", "west").forEach(job -> run(job).expect(0));

        west.execute("INSERT INTO t VALUES (1, 'west', 2), (3, 'west', 2)");
        run("west").expect(3);

        assertThat(rows()).containsExactly("1|east|1", "2|east|1", "3|mid|1", "11|west|1");
    }

    @Test
    void aSoftDeletedRowStaysItsSourcesAndTheConditionsColumnMayBeRenamed() {
        createRegions();
        site.target.execute("ALTER TABLE t ADD gone int");
        String keys = "mode: sync, deletes: soft, deleted_column: gone, where: %s = '%s'";
        configure(keys.formatted("region", "east"), keys.formatted("region", "west"));
        List.of("east", "west").forEach(job -> run(job).expect(0));

        List.of(site.source, west, site.target).forEach(it -> it.execute("ALTER TABLE t RENAME COLUMN region TO area"));
        configure(keys.formatted("area", "east"), keys.formatted("area", "west"));
        site.source.execute("DELETE FROM t WHERE id = 1");
        run("east").expect(0);
        west.execute("INSERT INTO t VALUES (1, 'west', 2)");
        run("west").expect(3);

        assertThat(rows()).containsExactly("1|east|1|1", "2|east|1|0", "11|west|1|0");
    }

    @Test
    void aConditionThatComesToSelectAnotherSourcesRowsNeedsReplace() {
        createRegions();
        configure("mode: sync, where: id < 10", "mode: sync, where: id > 10");
        run("east").expect(0);
        run("west").expect(0);

        configure("mode: sync, where: id < 10", "mode: sync, where: id > 1");
        assertThat(run("west").expect(1).out()).contains("that this job's condition selects too");
        assertThat(rows()).containsExactly("1|east|1", "2|east|1", "11|west|1");

        run("west", "--replace").expect(0);
        run("west").expect(0);
        assertThat(rows()).containsExactly("1|east|1", "11|west|1");
    }

    @Test
    void aFirstSyncRefusesATableWithWhichItsSourceHasNoRowInCommon() {
        site.source.execute(TABLE, "INSERT INTO t SELECT x, 'east', 1 FROM SYSTEM_RANGE(1, 100)");
        site.target.execute(TABLE, "INSERT INTO t SELECT g, 'own', 1 FROM generate_series(1, 120) g");
        configure("mode: sync", "mode: sync");

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(run("east").expect(1).out()).contains("120 rows that Drover did not put there", "--replace");
        }
        assertThat(Site.count(site.target, "t WHERE region = 'own'")).isEqualTo(120);

        site.target.execute("UPDATE t SET region = 'east' WHERE id = 1");
        run("east").expect(0);
        site.assertInStep("t");
        assertThat(Drover.copy(site.source, site.target).expect(1).out()).contains("since its last sync");
    }
}
