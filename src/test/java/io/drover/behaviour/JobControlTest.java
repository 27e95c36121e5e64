package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.service.JobMXBean;
import io.drover.service.JobStatus;
import io.drover.testing.Drover;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.util.List;
import javax.management.JMX;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Watching and steering the service's jobs through their MBeans. */
class JobControlTest extends EndToEnd {

    @BeforeEach
    void createSource() {
        open(TestServer.POSTGRES);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, name varchar(9)) SELECT seq AS id, 'x' AS name FROM seq_1_to_200");
    }

    @Test
    void aFollowerIsPausedShowsItsBacklogAndSitsOutAnOutage() throws Exception {
        Proxy proxy = closeLater(new Proxy(target));
        job(source.url(), proxy.url(), "mode: cdc, tables: [item]");
        drover("cdc", "install").expect(0);
        Running service = closeLater(new Running(dir));
        JobMXBean job = mbean();
        service.await("the first copy", () -> job.getState().equals("following"));
        assertThat(job.getProgress()).isEqualTo(1);

        job.pause();
        service.await("the pause", () -> job.getState().equals("paused"));
        source.execute("UPDATE item SET name = 'y' WHERE id <= 7");
        service.await("the backlog", () -> job.getBacklog() == 7 && job.getLagSeconds() > 0);
        assertThat(changedRows()).isEqualTo("0");
        assertThat(job.isStale()).isFalse();
        assertThatThrownBy(job::runNow).hasMessage("Job main is paused: resume it first.");

        job.resume();
        service.await("the changes", () -> changedRows().equals("7") && job.getBacklog() == 0);
        assertThat(job.getRowsWritten()).isEqualTo(207);

        proxy.cut();
        Proxy.Trap reconnection = proxy.trap(Proxy.Side.BEFORE, Proxy.nth(1, "INSERT INTO drover_run"));
        source.execute("UPDATE item SET name = 'y' WHERE id = 8");
        service.await("the failure", () -> reconnection.isSprung() && job.isFailing() && job.isStale());
        assertThat(service.jobs().isReady()).isTrue();
        proxy.release();
        service.await("the recovery", () -> changedRows().equals("8") && !job.isFailing());
        assertThat(job.getLastError()).isNotEmpty();
    }

    @Test
    void aCopyIsPausedBetweenBatchesAndItsRejectsAreRetried() throws Exception {
        source.execute("UPDATE item SET name = 'too long' WHERE id = 180");
        target.execute("CREATE TABLE item (id int PRIMARY KEY, name varchar(3))");
        Proxy proxy = closeLater(new Proxy(target));
        Proxy.Trap secondBatch = proxy.trap(Proxy.Side.BEFORE, Moments.checkpoint(2));
        job(source.url(), proxy.url(), "tables: [item]");
        Running service = closeLater(new Running(dir));
        JobMXBean job = mbean();
        service.await("the second batch", secondBatch::isSprung);
        assertThatThrownBy(job::runNow).hasMessageContaining("running already");

        job.pause();
        proxy.release();
        service.await("the pause", () -> job.getState().equals("paused"));
        assertThat(target.row("SELECT SUM(rows_written) FROM drover_range")).isEqualTo("100");
        assertThat(job.getProgress()).isStrictlyBetween(0.0, 1.0);
        assertThat(job.getLastError()).isEmpty();

        job.resume();
        awaitRuns(service, 1);
        assertThat(List.of(job.getRowsRead(), job.getRowsWritten(), job.getRejects()))
                .containsExactly(200L, 199L, 1L);
        assertThat(service.jobs().rejects("main", 10))
                .singleElement()
                .satisfies(reject -> assertThat(List.of(reject.table(), reject.key(), reject.column()))
                        .containsExactly("item", "id=180", "name"));

        source.execute("UPDATE item SET name = 'y' WHERE id IN (1, 180)");
        job.retryRejects();
        awaitRuns(service, 2);
        assertThat(changedRows()).isEqualTo("1");
        assertThat(job.getRejects()).isZero();

        job.runNow();
        awaitRuns(service, 3);
        assertThat(Inspect.rows(target, "item")).isEqualTo(Inspect.rows(source, "item"));
        assertThat(Running.attribute("com.zaxxer.hikari:type=Pool,name=\"main.to\"", "TotalConnections"))
                .isPresent();
        assertThat(Running.mbeans("org.apache.camel:type=routes,name=\"apply\",*"))
                .hasSize(1);
        assertThatThrownBy(() -> service.jobs().pause("other")).hasMessage("There is no job other.");

        write("drover.yaml", "jobs: []");
        service.await(
                "the end of the pools",
                () -> Running.mbeans("com.zaxxer.hikari:*").isEmpty());
    }

    @Test
    void aConfigTableAndACronComeAndGoWithEdits() throws Exception {
        String header = "id,job_id,source_id,target_id,source_config_id,target_config_id,is_pull\n";
        write("tables.csv", header + "1,first,item,a,old,new,0\n");
        Drover.project(
                dir, source, target, "jobs: [{name: main, from: old, to: new, tables: [item], cron: '0 0 0 1 1 ?'}]");
        Running service = closeLater(new Running(dir));
        awaitRuns(service, 1);

        Drover.project(dir, source, target, """
                config_table: {file: tables.csv, poll: '* * * * * ?'}
                jobs: [{name: main, from: old, to: new, tables: [item], cron: '* * * * * ?'}]
                """);
        service.await("first", job -> !job.runs().isEmpty());
        write("tables.csv", header + "2,second,item,b,old,new,0\n");
        service.await("second", job -> !job.runs().isEmpty());
        service.await("main", job -> job.runs().size() > 1);

        Drover.project(dir, source, target, "jobs: []");
        service.await(
                "no jobs or timers",
                () -> service.jobs().all().isEmpty()
                        && Running.mbeans("org.apache.camel:type=routes,name=\"*timer*\",*")
                                        .size()
                                == 1);
        assertThat(Inspect.tables(target)).contains("a", "b");
    }

    private static void awaitRuns(Running service, int runs) {
        service.await("main", job -> job.runs().size() == runs && job.state() == JobStatus.State.IDLE);
    }

    private String changedRows() {
        return target.row("SELECT COUNT(*) FROM item WHERE name = 'y'");
    }

    private static JobMXBean mbean() throws MalformedObjectNameException {
        return JMX.newMXBeanProxy(Running.JMX, new ObjectName("io.drover:type=Job,name=\"main\""), JobMXBean.class);
    }
}
