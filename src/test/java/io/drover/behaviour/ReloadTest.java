package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.service.JobStatus;
import io.drover.testing.TestServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Edits that must leave the rest of the service as it was. */
class ReloadTest extends EndToEnd {
    private static final String PROPERTIES = "application.properties";

    @BeforeEach
    void createSource() {
        open(TestServer.POSTGRES);
        source.execute("CREATE TABLE entry (v int) SELECT 1 AS v");
    }

    @Test
    void anEditedConnectionDoesNotAppendTheConfigTablesRowsAgain() throws Exception {
        write("tables.csv", """
                id,job_id,source_id,target_id,source_config_id,target_config_id,is_pull,options
                1,row,entry,entry,old,new,0,{load: append}
                """);
        String project = """
                connections: {old: {url: "%s"}, new: {url: "%s"}}
                config_table: {file: tables.csv}
                """;
        write("drover.yaml", project.formatted(source.url(), target.url()));
        Running service = closeLater(new Running(dir));
        service.await("row", job -> job.runs().size() == 1);

        write("drover.yaml", project.formatted(source.url(), target.url() + "&connectTimeout=20"));
        service.await("row", job -> job.runs().size() == 2 && job.state() == JobStatus.State.IDLE);

        assertThat(service.jobs().problems()).isEmpty();
        assertThat(service.status("row").lastError()).isEmpty();
        assertThat(target.rows("SELECT v FROM entry")).containsExactly("1");
    }

    @Test
    void theRunningRouteOutlastsBrokenPropertiesAndBrokenVersions() throws Exception {
        write("drover.yaml", "jobs: []");
        write(PROPERTIES, "greeting=hello");
        writeRoute("<log message='{{greeting}}'/>");
        Running service = closeLater(new Running(dir));

        write(PROPERTIES, "folder=C:\\users");
        job("tables: [entry]");
        assertThat(service.awaitProblem("backslash").file()).endsWith(PROPERTIES);
        service.await("main", job -> job.runs().size() == 1);

        write(PROPERTIES, "welcome=hello");
        writeRoute("<pipeline>".repeat(50_000));
        service.awaitProblem("nested too deeply");
        writeRoute("<log message='{{misspelt}}'/>");
        service.awaitProblem("misspelt");

        assertThat(Running.attribute("org.apache.camel:type=routes,name=\"mine\",*", "State"))
                .contains("Started");
    }

    private void writeRoute(String steps) {
        write("routes/mine.xml", "<routes><route id='mine'><from uri='direct:mine'/>" + steps + "</route></routes>");
    }
}
