package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.service.JobStatus;
import io.drover.testing.Drover;
import io.drover.testing.JsonNode;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pauses, rejects, failures and the time in step come from the databases, and so outlive the process. */
class StoredStatusTest extends EndToEnd {
    private static final String BEAN = "io.drover:type=Job,name=\"main\"";
    private static final String YEARLY = "cron: '0 0 0 1 7 ?'";

    /** The row with the id 2 does not fit the target. */
    private void createItems(TestServer to) {
        open(to);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, name varchar(9))",
                "INSERT INTO item VALUES (1, 'a'), (2, 'too long')");
        target.execute("CREATE TABLE item (id int PRIMARY KEY, name varchar(3))");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL", "SQLSERVER"})
    void aRestartShowsTheTrueTimeRejectsFailureAndPause(TestServer to) throws Exception {
        createItems(to);
        Proxy link = closeLater(new Proxy(source));
        job(link.url(), target.url(), "mode: sync, tables: [item], " + YEARLY);
        Instant before = Instant.now();
        runJob().expect(3);
        Instant after = Instant.now();
        source.execute("INSERT INTO item VALUES (3, 'c')");
        link.setDown(true);
        runJob().expect(1);
        link.setDown(false);

        try (Running service = new Running(dir)) {
            JobStatus job = awaitRuns(service, "main", 1);
            assertThat(job.runs().get(0).kind()).isEqualTo("skipped");
            assertThat(job.inStepAt()).isBetween(before, after);
            assertThat(job.rejects()).isEqualTo(1);
            assertThat(job.isFailing()).isTrue();
            assertThat(job.lastError()).contains("Cannot connect");
            assertThat(Running.attribute(BEAN, "InStepAt")).contains(String.valueOf(job.inStepAt()));
            assertThat(jobInStatus(1).get("state").text()).isEqualTo("failed");
            service.jobs().pause("main");
        }

        job(link.url(), target.url(), "mode: sync, tables: [item], where: id > 0, cron: '* * * * * ?'");
        assertThat(jobInStatus(1).get("state").text()).isEqualTo("paused");
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.state() == JobStatus.State.PAUSED);
            JobStatus paused = service.status("main");
            assertThat(paused.runs()).isEmpty();
            assertThat(paused.inStepAt()).isBetween(before, after);
            assertThat(paused.isEdited()).isTrue();
            assertThat(paused.rejects()).isEqualTo(1);
            assertThat(paused.lastError()).contains("Cannot connect");
            assertThat(ids()).containsExactly("1");

            service.jobs().resume("main");
            service.await("main", job -> after.isBefore(Objects.requireNonNull(job.inStepAt())));
            assertThat(service.status("main").isFailing()).isFalse();
            assertThat(service.status("main").lastError()).contains("Cannot connect");
            assertThat(ids()).containsExactly("1", "3");
        }
        assertThat(jobInStatus(0).get("state").text()).isNotEqualTo("paused");
    }

    @Test
    void onlyALoadMovesTheTimeInStepWhicheverProcessMakesIt() throws Exception {
        createItems(TestServer.POSTGRES);
        Drover.project(dir, source, target, "jobs: [{name: main, from: old, to: new, tables: [item]}]");
        Running service = closeLater(new Running(dir));
        JobStatus first = awaitRuns(service, "main", 1);
        assertThat(first.inStepAt()).isEqualTo(first.runs().get(0).startedAt());

        source.execute("INSERT INTO item VALUES (3, 'c')", "UPDATE item SET name = 'b' WHERE id = 2");
        service.jobs().retryRejects("main");
        assertThat(awaitRuns(service, "main", 2).rejects()).isZero();
        drover("sync", "--from", "old", "--to", "new", "--dry-run").expect(0);
        assertThat(ids()).containsExactly("1", "2");
        assertThat(service.status("main").inStepAt()).isEqualTo(first.inStepAt());
        assertThat(jobInStatus(0).get("in_step").text())
                .isEqualTo(first.runs()
                        .get(0)
                        .startedAt()
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString());

        Instant before = Instant.now();
        drover("sync", "--from", "old", "--to", "new").expect(0);
        service.await("main", job -> before.isBefore(Objects.requireNonNull(job.inStepAt())));
        assertThat(ids()).containsExactly("1", "2", "3");
    }

    @Test
    void aRetryThatCannotRunItsJobSaysWhy() throws Exception {
        createItems(TestServer.POSTGRES);
        job("mode: sync, auto: false, tables: [item]");
        Running service = closeLater(new Running(dir));
        service.jobs().runNow("main");
        Instant inStepAt = awaitRuns(service, "main", 1).inStepAt();
        source.execute("UPDATE item SET name = 'b' WHERE id = 2");

        service.jobs().retryRejects("main");
        JobStatus job = awaitRuns(service, "main", 2);
        assertThat(job.problem()).contains("were not tried", "Run now");
        assertThat(job.runs().get(0).error()).isEqualTo(job.problem());
        assertThat(job.rejects()).isEqualTo(1);
        assertThat(job.inStepAt()).isNotNull().isEqualTo(inStepAt);
        assertThat(drover("rejects", "retry").expect(3).out()).contains("drover run --once main");

        service.jobs().runNow("main");
        assertThat(awaitRuns(service, "main", 3).problem()).isEmpty();
        assertThat(ids()).containsExactly("1", "2");
    }

    @Test
    void aPauseIsStoredOnceItsDatabaseIsBackAndNoJobStartsBeforeThatAnswers() throws Exception {
        createItems(TestServer.POSTGRES);
        Proxy link = closeLater(new Proxy(target));
        job(source.url(), link.url(), "mode: sync, tables: [item]");
        link.setDown(true);
        try (Running service = new Running(dir)) {
            service.await("main", JobStatus::isFailing);
            assertThatThrownBy(() -> service.jobs().pause("main"))
                    .hasMessageContaining("is paused, but that is not stored yet");
            service.awaitProblem("a restart would run the job");
            link.setDown(false);
            service.await("the write", () -> service.jobs().problems().isEmpty());
        }

        link.setDown(true);
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.isFailing() && job.lastError().contains("Cannot connect"));
            service.jobs().runNow("main");
            link.setDown(false);
            service.await("main", job -> job.state() == JobStatus.State.PAUSED);
            assertThat(service.status("main").runs()).isEmpty();
        }
        assertThat(ids()).isEmpty();
    }

    @Test
    void aPauseFollowsAConfigTableJobWhoseNameChanges() throws Exception {
        createItems(TestServer.POSTGRES);
        String header = "id,job_id,source_id,target_id,source_config_id,target_config_id,is_pull,cron\n";
        write("tables.csv", header + "1,rows,item,a,old,new,0,\n");
        Drover.project(dir, source, target, "config_table: {file: tables.csv, poll: '* * * * * ?'}");
        try (Running service = new Running(dir)) {
            awaitRuns(service, "rows", 1);
            service.jobs().pause("rows");
        }
        source.execute("DELETE FROM item WHERE id = 2");
        write("tables.csv", header + "1,rows,item,a,old,new,0,* * * * * ?\n2,rows,item,b,old,new,0,\n");

        Running service = closeLater(new Running(dir));
        service.await(
                "the other job",
                () -> service.jobs().all().stream().anyMatch(job -> !job.runs().isEmpty()));
        assertThat(service.jobs().all())
                .filteredOn(job -> !job.cron().isEmpty())
                .singleElement()
                .satisfies(job -> assertThat(job.state()).isEqualTo(JobStatus.State.PAUSED));
        assertThat(target.rows("SELECT id FROM a")).hasSize(2);
        assertThat(target.rows("SELECT id FROM b")).hasSize(1);
    }

    @Test
    void aPausedJobHoldsBackItsSuccessorOnlyIfItHasNeverRun() throws Exception {
        createItems(TestServer.POSTGRES);
        String first = "jobs:\n  - {name: main, from: old, to: new, tables: item, target: a, auto: %s}\n";
        String second = "  - {name: next, after: main, from: old, to: new, tables: item, target: b}\n";
        Drover.project(dir, source, target, first.formatted(false));
        try (Running service = new Running(dir)) {
            service.jobs().pause("main");
        }
        Drover.project(dir, source, target, first.formatted(true) + second);
        try (Running service = new Running(dir)) {
            service.await("next", job -> job.lastError().contains("Held back"));
        }
        assertThat(Inspect.tables(target)).containsExactly("item");

        drover("run", "--once", "main").expect(0);
        try (Running service = new Running(dir)) {
            assertThat(awaitRuns(service, "next", 1).isFailing()).isFalse();
            assertThat(service.status("main").state()).isEqualTo(JobStatus.State.PAUSED);
        }
        assertThat(Inspect.tables(target)).containsExactly("a", "b", "item");
    }

    @Test
    void theFailureOfStatementsSurvivesARestart() throws Exception {
        open(TestServer.POSTGRES);
        Drover.project(dir, source, target, "jobs: [{name: main, mode: sql, to: new, sql: delete from absent}]");
        try (Running service = new Running(dir)) {
            service.jobs().runNow("main");
            awaitRuns(service, "main", 1);
        }
        Running service = closeLater(new Running(dir));
        service.await("main", job -> job.isFailing() && job.lastError().contains("absent"));
        assertThat(service.status("main").inStepAt()).isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MYSQL"})
    void aFollowerKeepsItsPauseRejectsTimeAndEscapedChanges(TestServer to) throws Exception {
        createItems(to);
        job("mode: cdc, tables: [item]");
        drover("cdc", "install").expect(0);
        Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        drover("cdc", "drain").expect(3);
        target.execute("UPDATE item SET name = 'z'");
        drover("cdc", "drain", "--reconcile", "0s");
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.state() == JobStatus.State.FOLLOWING && job.rejects() == 1);
            service.jobs().pause("main");
        }
        Instant after = Instant.now();
        source.execute("INSERT INTO item VALUES (3, 'c')");

        try (Running service = new Running(dir)) {
            service.await("main", job -> job.state() == JobStatus.State.PAUSED && job.backlog() == 1);
            assertThat(service.status("main").rejects()).isEqualTo(1);
            assertThat(service.status("main").inStepAt()).isBetween(before, after);
            assertThat(Running.attribute(BEAN, "EscapedChanges")).contains(1L);
        }
        assertThat(target.rows("SELECT id, name FROM item")).containsExactly("1|a");

        source.execute("UPDATE drover_schedule SET synced_at = '2020-01-01T00:00:00Z'");
        assertThat(cdcState(0)).isEqualTo("behind");
        drover("cdc", "drain").expect(3);
        assertThat(cdcState(0)).isEqualTo("following");
        source.execute("UPDATE drover_schedule SET synced_at = '2020-01-01T00:00:00Z'");
        assertThat(cdcState(0)).isEqualTo("idle");
        source.execute("DROP TRIGGER " + source.rows("SHOW TRIGGERS").get(0).split("\\|", -1)[0]);
        assertThat(cdcState(1)).isEqualTo("failed");
        assertThat(jobInStatus(1).get("failure").text()).contains("item: Its trigger", "was dropped");
    }

    /** Without its mark, an uninstall that knows nothing of the job leaves the source as an older backup would. */
    @Test
    void aLostCaptureIsAFailureUntilItIsUninstalledOnPurpose() throws Exception {
        open(TestServer.POSTGRES);
        source.execute("CREATE TABLE item (id int PRIMARY KEY)", "CREATE TABLE other (id int PRIMARY KEY)");
        job("mode: cdc");
        assertThat(cdcState(0)).isEqualTo("not installed");
        assertThat(jobInStatus(0).get("state").text()).isEqualTo("waiting");
        drover("cdc", "install").expect(0);
        drover("cdc", "drain").expect(0);

        Drover.run("cdc", "uninstall", "--from", source.url(), "--tables", "item")
                .expect(0);
        drover("cdc", "drain").expect(0);
        source.execute("DELETE FROM drover_schedule WHERE stage = 'UNINSTALLED'");
        assertThat(drover("cdc", "drain").expect(1).out()).contains("has lost its capture");
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.isFailing() && job.state() == JobStatus.State.FOLLOWING);
            assertThat(service.status("main").tables().get(0).problem()).contains("has lost its capture");
            assertThat(Running.attribute(BEAN, "Failing")).contains(true);
        }
        assertThat(cdcState(1)).isEqualTo("failed");
        assertThat(jobInStatus(1).get("state").text()).isEqualTo("failed");

        drover("cdc", "uninstall", "--from", source.url(), "--tables", "item").expect(0);
        drover("cdc", "drain").expect(0);
        Drover.run("cdc", "uninstall", "--from", source.url()).expect(0);
        assertThat(cdcState(1)).isEqualTo("not installed");
        assertThat(jobInStatus(1).get("failure").text()).startsWith("other: It was being followed");
        drover("cdc", "uninstall", "main").expect(0);
        assertThat(cdcState(0)).isEqualTo("not installed");
        jobInStatus(0);
    }

    @Test
    void aJobWithOnlyARouteKeepsItsPauseInItsSource() throws Exception {
        createItems(TestServer.POSTGRES);
        write("routes/sink.xml", """
                <routes xmlns="http://camel.apache.org/schema/xml-io">
                  <route id="sink"><from uri="direct:sink"/><to uri="log:sink?level=OFF"/></route>
                </routes>
                """);
        Drover.project(
                dir,
                source,
                target,
                "jobs: [{name: main, mode: cdc, from: old, tables: item, fan_out: 'direct:sink'}]");
        drover("cdc", "install").expect(0);
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.inStepAt() != null);
            service.jobs().pause("main");
        }
        source.execute("INSERT INTO item VALUES (3, 'c')");
        try (Running service = new Running(dir)) {
            service.await("main", job -> job.state() == JobStatus.State.PAUSED && job.backlog() == 1);
            assertThat(service.status("main").inStepAt()).isNotNull();
            assertThat(service.status("main").total().read()).isZero();
        }
    }

    /** Such state is today's without the memos of status. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "H2"})
    void stateOfAnEarlierReleaseGivesATimeOnlyWhereItsLastRunWasALoad(TestServer to) throws Exception {
        createItems(to);
        Drover.project(dir, source, target, """
                jobs:
                  - {name: main, mode: sync, from: old, to: new, tables: item}
                  - {name: copied, from: old, to: new, tables: item, target: a}
                  - {name: retried, from: old, to: new, tables: item, target: b, columns: {name: {type: "varchar(3)"}}}
                """);
        runJob().expect(3);
        drover("rejects", "retry", "retried").expect(3);
        target.execute(
                "DELETE FROM drover_memo WHERE memo_name IN ('in-step', 'job-status')",
                "UPDATE drover_run SET started_at = '2026-01-02T03:04:05Z'");
        Instant then = Instant.parse("2026-01-02T03:04:05Z");
        assertThat(jobInStatus(0).get("in_step").text()).isEqualTo(then.toString());

        Running service = closeLater(new Running(dir));
        awaitRuns(service, "retried", 1);
        assertThat(service.jobs().all()).extracting(JobStatus::inStepAt).containsExactly(then, then, null);
        assertThat(service.jobs().all()).extracting(JobStatus::rejects).containsExactly(1L, 0L, 1L);
    }

    private static JobStatus awaitRuns(Running service, String name, int runs) {
        service.await(name, job -> job.runs().size() == runs && job.state() == JobStatus.State.IDLE);
        return service.status(name);
    }

    private JsonNode jobInStatus(int exitStatus) {
        return drover("status", "--json").expect(exitStatus).json().get("jobs").where("job", "main");
    }

    private String cdcState(int exitStatus) {
        return drover("cdc", "status", "--json")
                .expect(exitStatus)
                .json()
                .get("tables", 0, "state")
                .text();
    }

    private List<String> ids() {
        return target.rows("SELECT id FROM item ORDER BY id");
    }
}
