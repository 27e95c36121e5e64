package io.drover.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.model.Json;
import io.drover.testing.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What one who has logged in can and cannot do through JMX. */
@ExtendWith(Served.Shared.class)
class JolokiaTest {
    private static final String CONTEXT = "org.apache.camel:context=drover,type=context,name=\"drover\"";
    private static final String ROUTE = "org.apache.camel:context=drover,type=routes,name=\"hook\"";
    private static final String JOB = "io.drover:type=Job,name=\"notes\"";

    private final Served service;
    private final Client admin;

    JolokiaTest(Served service) {
        this.service = service;
        this.admin = service.admin();
    }

    @Test
    void aJobIsSteeredByPostAndNotByGet() {
        String pause = "exec/io.drover:type=Job,name=%22notes%22/pause";
        assertThat(admin.get(Client.JOLOKIA + "/" + pause).statusCode()).isEqualTo(403);
        admin.get(Client.JOLOKIA + "/?p=" + pause);
        assertThat(admin.job("notes").get("state").text()).isNotEqualTo("paused");

        exec(JOB, "pause");
        assertThat(admin.json(Client.JOLOKIA + "/read/io.drover:type=Job,name=%22notes%22/State")
                        .get("value")
                        .text())
                .isEqualTo("paused");
        exec(JOB, "resume");
        assertThat(admin.job("notes").get("state").text()).isNotEqualTo("paused");
    }

    /** None is given its arguments: were it let through, it would fail with another status and do nothing. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            com.sun.management:type=DiagnosticCommand  | jvmtiAgentLoad
            com.sun.management:type=DiagnosticCommand  | vmSystemProperties
            com.sun.management:type=HotSpotDiagnostic  | dumpHeap
            jdk.management.jfr:type=FlightRecorder     | copyTo
            java.util.logging:type=Logging             | setLoggerLevel
            CONTEXT | addOrUpdateRoutesFromXml(java.lang.String)
            CONTEXT | sendStringBody
            CONTEXT | requestBodyAndHeaders
            CONTEXT | createEndpoint
            CONTEXT | dumpRoutesAsXml(boolean)
            ROUTE   | updateRouteFromXml
            ROUTE   | dumpRouteAsXml(boolean)
            quartz:type=QuartzScheduler,name=DefaultQuartzScheduler-drover,instance=NON_CLUSTERED | scheduleBasicJob
            """)
    void dangerousOperationsAreForbidden(String mbean, String operation) {
        JsonNode answer = exec(mbean.replace("CONTEXT", CONTEXT).replace("ROUTE", ROUTE), operation);

        assertThat(answer.get("status").number()).as("%s", answer).isEqualTo(403);
    }

    @Test
    void noAttributeIsWrittenAndTheJvmsSettingsAreNotRead() {
        assertThat(List.of(
                        admin.jolokia("type", "write", "mbean", CONTEXT, "attribute", "Tracing", "value", true),
                        read("java.lang:type=Runtime", "SystemProperties"),
                        read("java.lang:type=Runtime", "InputArguments"),
                        read("com.sun.management:type=HotSpotDiagnostic", "DiagnosticOptions")))
                .extracting(answer -> answer.get("status").number())
                .containsOnly(403L);
    }

    @Test
    void onlyHarmlessDomainsAreListed() {
        assertThat(mbeans().stream().map(name -> name.substring(0, name.indexOf(':'))))
                .containsOnly("io.drover", "org.apache.camel", "quartz", "com.zaxxer.hikari", "java.lang", "java.nio");
    }

    @Test
    void noSecretIsInAnyMBeanPageMetricOrLog() {
        List<Map<String, Object>> reads = mbeans().stream()
                .map(mbean -> Json.object("type", "read", "mbean", mbean))
                .toList();
        String attributes = admin.post(Client.JOLOKIA + "?ignoreErrors=true", Json.write(reads))
                .body();
        String source = exec(CONTEXT, "dumpRoutesAsXml()").get("value").text();
        assertThat(attributes).contains("Bearer ", "apiToken", "bean.password", "VmVendor");
        assertThat(source).contains("{{api.token}}", "bean.password");

        List<String> seen = new ArrayList<>(List.of(attributes, source, service.log()));
        seen.add(exec(ROUTE, "dumpRouteAsXml()").get("value").text());
        seen.add(exec("java.lang:type=Threading", "dumpAllThreads(boolean,boolean)", true, true)
                .get("value")
                .text());
        for (String path : List.of(Client.JOLOKIA + "/list", "/api/status", "/health", "/metrics")) {
            seen.add(admin.get(path).body());
        }
        assertThat(seen.stream().flatMap(text -> List.of(text.split(",")).stream()))
                .filteredOn(piece -> piece.contains(Served.SECRET)
                        || piece.contains(service.password)
                        || piece.contains("jdbc:postgresql"))
                .isEmpty();
    }

    private List<String> mbeans() {
        admin.awaitJob("notes", job -> !job.get("runs").list().isEmpty());
        return admin.jolokia("type", "search", "mbean", "*:*").get("value").texts();
    }

    private JsonNode read(String mbean, String attribute) {
        return admin.jolokia("type", "read", "mbean", mbean, "attribute", attribute);
    }

    private JsonNode exec(String mbean, String operation, Object... arguments) {
        return admin.jolokia("type", "exec", "mbean", mbean, "operation", operation, "arguments", List.of(arguments));
    }
}
