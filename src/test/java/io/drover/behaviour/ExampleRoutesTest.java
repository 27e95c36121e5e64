package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import io.drover.testing.JsonNode;
import io.drover.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanOperationInfo;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** The files of {@code routes/examples}, used as their comments say. */
class ExampleRoutesTest extends EndToEnd {
    private static final String SALT = "hidden3$salt";

    @Test
    void maskAuditAndWebhookWorkAndNoMBeanShowsTheirSecrets() throws Exception {
        open(TestServer.POSTGRES);
        source.execute(
                "CREATE TABLE person (id varchar(30) PRIMARY KEY, email varchar(90), phone varchar(20))",
                "INSERT INTO person VALUES ('1', 'a@example.com', '555'), ('2', NULL, NULL)",
                "CREATE TABLE visit (id varchar(30) PRIMARY KEY)");
        target.execute(
                "CREATE TABLE change_audit (table_name varchar(128), row_id varchar(200), operation char(1), sequence_number bigint)");
        Webhook webhook = closeLater(new Webhook(1));
        for (String example : List.of("mask.xml", "audit.xml", "failure-webhook.xml")) {
            write("routes/" + example, Files.readString(Path.of("routes/examples", example)));
        }
        write("application.properties", "mask.secret = " + SALT + "\nwebhook.url = " + webhook.url());
        String jobs = """
                  other: {url: "%s", password: hidden4login}
                jobs:
                  - {name: masked, mode: cdc, from: old, to: new, tables: [person], via: "direct:mask"}
                  - {name: audited, mode: cdc, from: old, tables: [visit], fan_out: "direct:audit"}
                """.formatted(target.url());
        Drover.project(dir, source, target, jobs);
        drover("cdc", "install").expect(0);
        Running service = closeLater(new Running(dir));
        service.await("masked", job -> job.inStepAt() != null);
        service.await("audited", job -> job.inStepAt() != null);

        source.execute(
                "INSERT INTO person VALUES ('3', 'o''x,${body})@例.com', '556')", "INSERT INTO visit VALUES ('it''s')");
        service.await("the changes", () -> target.rows("SELECT * FROM person").size() == 3 && audit().size() == 1);
        source.execute("DELETE FROM visit");
        service.await("the delete", () -> audit().size() == 2);
        assertThat(Inspect.rows(target, "person"))
                .isEqualTo(source.rows("SELECT id, CONCAT(SHA2(CONCAT(email, '" + SALT
                        + "'), 256), '@example.invalid'), NULL FROM person ORDER BY id"));
        assertThat(audit()).containsExactly("visit|it's|c", "visit|it's|d");
        assertThat(webhook.calls()).isEmpty();

        Drover.project(dir, source, target, jobs + "  - {name: '坏 \"job\"', from: old, to: new, tables: [absent]}");
        service.await("a second try of the webhook", () -> webhook.calls().size() == 2);
        JsonNode call = JsonNode.parse(webhook.calls().get(1));
        assertThat(call.get("job").text()).isEqualTo("坏 \"job\"");
        assertThat(call.get("error").text()).contains("absent");

        assertThat(allThatMBeansTell())
                .contains("failure-webhook", "127.0.0.1", "jdbc://new")
                .doesNotContain(Webhook.SECRETS)
                .doesNotContain("hidden3", "hidden4", target.url(), source.url());
    }

    private List<String> audit() {
        return target.rows("SELECT table_name, row_id, operation FROM change_audit ORDER BY sequence_number");
    }

    /** Each name, each attribute, and each dump or list with all its switches on. */
    private static String allThatMBeansTell() throws JMException {
        StringBuilder all = new StringBuilder();
        for (ObjectName mbean : Running.mbeans("*:*")) {
            if (mbean.getDomain().matches("org.apache.camel|io.drover|com.zaxxer.hikari|quartz")) {
                var info = Running.JMX.getMBeanInfo(mbean);
                all.append(mbean)
                        .append(Running.JMX.getAttributes(
                                mbean,
                                Stream.of(info.getAttributes())
                                        .map(MBeanAttributeInfo::getName)
                                        .toArray(String[]::new)));
                for (MBeanOperationInfo operation : info.getOperations()) {
                    String[] types = Stream.of(operation.getSignature())
                            .map(it -> it.getType())
                            .toArray(String[]::new);
                    if (operation.getName().matches("dumpRoutes?AsXml|dumpRouteStats.*|list.*|endpointStatistics")
                            && Stream.of(types).allMatch("boolean"::equals)) {
                        all.append(Running.JMX.invoke(
                                mbean,
                                operation.getName(),
                                Collections.nCopies(types.length, true).toArray(),
                                types));
                    }
                }
            }
        }
        return all.toString();
    }
}
