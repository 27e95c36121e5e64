package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Capture that commit d32f76d installed and drained once. Each source fixture is the script of its
 * {@code cdc install --dry-run} with the state rows after the drain, and each target fixture is a dump. The databases
 * keep their names, which are part of stored digests.
 */
class UpgradeTest {
    private static final String JOBS = """
            jobs:
              - {name: keys, mode: cdc, from: old, to: new, tables: [parent, child]}
              - {name: steps, mode: cdc, from: old, to: new, tables: [note], capture: rows}
            """;
    private static final String ADVICE = "should be renewed";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
    void formerTriggersWorkUntilAnInstallRenewsThemAndNoPendingChangeIsLost(TestServer server, @TempDir Path dir)
            throws Exception {
        try (Scratch source = restored(server, "source", dir);
                Scratch target = restored(server, "target", dir)) {
            Drover.project(dir, source, target, JOBS);
            List<String> former = Site.triggers(source);
            List<String> consumers = source.rows("SELECT entry_id, consumer FROM drover_schedule ORDER BY entry_id");
            assertThat(consumers).hasSize(3);

            source.execute("UPDATE note SET v = 'before'", "DELETE FROM parent WHERE id = 1");
            assertThat(cdc(dir, "drain")).contains("parent", ADVICE);
            assertThat(Site.triggers(source)).isEqualTo(former);
            assertThat(Site.rows(target, "child")).containsExactly("2|2", "3|3");

            source.execute("UPDATE note SET v = 'pending' WHERE id = 1", "DELETE FROM parent WHERE id = 2");
            List<String> pending = shadowRows(source);
            assertThat(pending).contains("note|U|1|pending", "child|D|2|");
            assertThat(cdc(dir, "install")).contains("parent: installed", "child: installed", "note: installed");
            assertThat(Site.triggers(source))
                    .hasSizeGreaterThanOrEqualTo(former.size())
                    .doesNotContainAnyElementsOf(former);
            assertThat(shadowRows(source)).isEqualTo(pending);
            assertThat(cdc(dir, "drain")).doesNotContain(ADVICE);

            source.execute(
                    "ALTER TABLE note RENAME COLUMN id TO k",
                    "INSERT INTO note VALUES (2, 'gap')",
                    "ALTER TABLE note RENAME COLUMN k TO id");
            cdc(dir, "drain");
            assertThat(Site.rows(target, "note")).containsExactly("1|pending", "2|gap");
            assertThat(Site.rows(target, "parent")).containsExactly("3|c");
            assertThat(Site.rows(target, "child")).containsExactly("3|3");
            assertThat(source.rows("SELECT entry_id, consumer FROM drover_schedule ORDER BY entry_id"))
                    .isEqualTo(consumers);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void formerTriggersFollowAChangedTableAndCanBeUninstalled(TestServer server, @TempDir Path dir) throws Exception {
        try (Scratch source = restored(server, "source", dir);
                Scratch target = restored(server, "target", dir)) {
            Drover.project(dir, source, target, JOBS);
            source.execute("ALTER TABLE note DROP COLUMN v");
            assertThat(cdc(dir, "drain", "steps")).doesNotContain(ADVICE);
            source.execute("INSERT INTO note VALUES (2)");
            assertThat(source.rows("SELECT id FROM cdc_note WHERE cdc_shape > 0"))
                    .containsExactly("2");

            cdc(dir, "uninstall");
            assertThat(Site.triggers(source)).isEmpty();
            assertThat(Site.tables(source)).containsExactly("child", "note", "parent");
        }
    }

    private static List<String> shadowRows(Scratch source) {
        return Site.rows(
                source,
                "(SELECT 'note' AS t, operation, id, v FROM cdc_note UNION ALL SELECT 'child', operation, id, ''"
                        + " FROM cdc_child) pending");
    }

    private static String cdc(Path dir, String... command) {
        return InstallTest.inFolder(dir, command).out();
    }

    private static Scratch restored(TestServer server, String role, Path dir) throws Exception {
        Scratch database = server.scratch("format1_" + role);
        String fixture = "format1/" + Site.lower(server.name()) + "-" + role + ".sql";
        try (var script = UpgradeTest.class.getResourceAsStream(fixture)) {
            Files.copy(script, dir.resolve(role + ".sql"));
            Clients.runScript(database, dir.resolve(role + ".sql"));
            return database;
        } catch (Exception | AssertionError e) {
            database.close();
            throw e;
        }
    }
}
