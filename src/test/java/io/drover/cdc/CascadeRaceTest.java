package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Drover;
import io.drover.testing.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The target's application gives a child to a row that Drover is about to delete. */
class CascadeRaceTest {

    @ParameterizedTest(name = "{1} to {0}, with a child that refers to {2}")
    @CsvSource({
        "POSTGRES, sync, id",
        "POSTGRES, cdc drain, id",
        "MARIADB, sync, code",
        "MYSQL, cdc drain, code",
        "H2, sync, id"
    })
    void aChildThatCommitsWhileTheDeleteWaitsIsKept(TestServer server, String command, String column)
            throws SQLException {
        try (Site site = new Site(TestServer.POSTGRES, server)) {
            String table = "CREATE TABLE t (id int PRIMARY KEY, code int NOT NULL UNIQUE, v int)";
            site.source.execute(table, "INSERT INTO t VALUES (1, 1, 0), (2, 2, 0), (3, 3, 0)");
            site.target.execute(
                    table,
                    "CREATE TABLE note (t_key int, FOREIGN KEY (t_key) REFERENCES t (%s) ON DELETE CASCADE)"
                            .formatted(column));
            String[] arguments = (command + " --from " + site.source.url() + " --to " + site.target.url()).split(" ");
            if (command.startsWith("cdc")) {
                site.cdc("install").expect(0);
            }
            Drover.run(arguments).expect(0);
            site.source.execute("DELETE FROM t WHERE id < 3");

            try (Connection application = site.target.connect()) {
                application.setAutoCommit(false);
                application.createStatement().execute("INSERT INTO note VALUES (1)");
                var run = CompletableFuture.supplyAsync(() -> Drover.run(arguments), task -> new Thread(task).start());
                Await.until("a statement that waits for the child", () -> run.isDone() || isWaiting(site));
                application.commit();
                run.join().expect(3);
            }

            assertThat(site.target.rows("SELECT t_key FROM note")).containsExactly("1");
            assertThat(site.target.rows("SELECT id FROM t")).containsExactlyInAnyOrder("1", "3");
        }
    }

    private static boolean isWaiting(Site site) {
        return Site.count(
                        site.target,
                        switch (site.target.server()) {
                            case POSTGRES ->
                                "pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
                            case H2 -> "information_schema.sessions WHERE executing_statement LIKE 'ALTER%NOCHECK'";
                            default ->
                                "information_schema.processlist WHERE db = DATABASE() AND time > 0"
                                        + " AND info REGEXP '^DELETE|FOR UPDATE$' AND id <> CONNECTION_ID()";
                        })
                > 0;
    }
}
