package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.service.JobStatus;
import io.drover.service.Jobs;
import io.drover.testing.Await;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Routes and jobs are edited, broken, mended and deleted while changes stream through them. */
@SuppressWarnings("NullAway.Init")
class HotEditTest extends EndToEnd {
    private static final String MINE = "routes/mine.xml";
    private static final String JOBS = "drover.yaml";
    private static final String LIVE = "  - {name: live, mode: cdc, from: old, to: new, tables: [%s]}\n";

    private final Map<String, String> files = new HashMap<>();
    private final AtomicBoolean isWriting = new AtomicBoolean(true);
    private Map<String, String> saved = Map.of();
    private Saver saver;
    private Running service;

    @ParameterizedTest
    @EnumSource
    void theTargetEndsExact(Saver way) throws Exception {
        saver = way;
        open(TestServer.POSTGRES);
        for (String table : List.of("a", "b", "c")) {
            source.execute("CREATE TABLE " + table
                    + " (id int PRIMARY KEY, n int) SELECT seq AS id, 0 AS n FROM seq_1_to_100");
        }
        editJobs(LIVE.formatted("a, b"));
        drover("cdc", "install").expect(0);
        editJobs(LIVE.formatted("a"));
        CompletableFuture<Void> writer = CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
        closeLater(() -> isWriting.set(false));
        service = closeLater(new Running(dir));
        service.await("live", job -> job.state() == JobStatus.State.FOLLOWING);

        editRoutes();
        assertThat(service.status("live").lastError())
                .as("no batch has noticed")
                .isEmpty();
        loseRowsAndMend();
        editJobs();

        isWriting.set(false);
        writer.join();
        for (String table : List.of("a", "b", "c")) {
            service.await("table " + table, () -> Inspect.rows(target, table).equals(Inspect.rows(source, table)));
        }
        assertThat(service.jobs().problems()).isEmpty();
        assertThat(service.status("live").rejects()).isZero();
    }

    private void editRoutes() throws IOException {
        edit(MINE, routes("first", ""));
        awaitBatchesThrough("first");
        edit(MINE, routes("second", ""));
        awaitBatchesThrough("second");
        assertThat(batchesThrough("first")).isEmpty();

        edit(MINE, routes("third", "<misspelt/>"));
        assertThat(service.awaitProblem("misspelt").file()).endsWith("mine.xml");
        awaitBatchesThrough("second");
        edit(MINE, routes("third", "<to uri='nowhere:x'/>"));
        assertThat(service.awaitProblem("nowhere").line()).isEqualTo(4);
        awaitBatchesThrough("second");

        files.remove(MINE);
        edit("routes/moved.xml", routes("fourth", "<to uri='direct:absent'/>"));
        assertThat(service.awaitProblem("direct:absent").file()).endsWith("moved.xml");
        awaitBatchesThrough("second");
        files.remove("routes/moved.xml");
        edit(MINE, routes("fifth", ""));
        awaitBatchesThrough("fifth");
    }

    private void loseRowsAndMend() throws IOException {
        edit(MINE, routes("lossy", "<stop/>"));
        service.await("live", job -> job.isFailing() && job.lastError().contains("neither wrote nor skipped"));
        files.remove(MINE);
        save();
        service.await("live", job -> !job.isFailing());
        assertThat(batchesThrough("lossy")).isEmpty();
    }

    private void editJobs() throws IOException {
        editJobs(LIVE.formatted("a, b").replace("tables", "tabels"));
        Jobs.Problem problem = service.awaitProblem("tabels");
        assertThat(problem.line()).isEqualTo(5);
        assertThat(problem.cause()).contains("tables");
        long written = service.status("live").total().written();
        service.await("live", job -> job.total().written() > written);

        editJobs(LIVE.formatted("a, b") + "  - {name: once, from: old, to: new, tables: [c]}\n");
        service.await("once", job -> job.runs().size() == 1);
        service.await(
                "live",
                job -> job.state() == JobStatus.State.FOLLOWING && job.tables().size() == 2);

        editJobs("  []");
        service.await("no jobs", () -> Running.mbeans("io.drover:type=Job,*").isEmpty());
        editJobs(LIVE.formatted("a, b"));
        service.await("live", job -> job.state() == JobStatus.State.FOLLOWING);
    }

    /** The poll calls "apply" from other threads, and both are replaced at once. The steps stand in line 4. */
    private static String routes(String marker, String steps) {
        return """
                <routes>
                  <route id="apply"><from uri="direct:apply"/>
                    <setHeader name="version" id="%s"><constant>1</constant></setHeader>
                    %s
                    <split stopOnException="true"><simple>${body.byOp}</simple><toD uri="table:${lowercase(${body.op})}"/></split>
                  </route>
                  <route id="cdc-poll"><from uri="direct:cdc-poll"/><to uri="direct:cdc-find-changes"/><to uri="direct:cdc-deliver"/></route>
                </routes>
                """.formatted(marker, steps);
    }

    private static Optional<Long> batchesThrough(String marker) {
        return Running.attribute("org.apache.camel:type=processors,name=\"" + marker + "\",*", "ExchangesCompleted")
                .map(Long.class::cast);
    }

    private void awaitBatchesThrough(String marker) {
        long before = batchesThrough(marker).orElse(0L);
        service.await("batches through " + marker, () -> batchesThrough(marker).orElse(0L) > before);
    }

    private void editJobs(String jobs) throws IOException {
        edit(
                JOBS,
                "connections:\n  old: {url: \"%s\"}\n  new: {url: \"%s\"}\njobs:\n%s"
                        .formatted(source.url(), target.url(), jobs));
    }

    private void edit(String file, String text) throws IOException {
        files.put(file, text);
        save();
    }

    private void save() throws IOException {
        saver.save(dir, saved, files);
        saved = Map.copyOf(files);
    }

    /** Most keys are written once, so that no later change makes up for one that was lost. */
    private void write() {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            for (int id = 101; isWriting.get(); id++) {
                for (String table : List.of("a", "b")) {
                    statement.execute("INSERT INTO " + table + " VALUES (" + id + ", 0)");
                    statement.execute((id % 3 == 0 ? "DELETE FROM " + table : "UPDATE " + table + " SET n = " + id)
                            + " WHERE id = " + (id - 50));
                }
                Await.pause(10);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
