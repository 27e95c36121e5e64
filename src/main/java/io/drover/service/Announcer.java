package io.drover.service;

import io.drover.apply.JobReport;
import io.drover.dialect.Failures;
import io.drover.model.DroverException;
import io.drover.model.Json;
import java.time.Instant;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on reports, and tells the route that reads from {@code direct:job-failed}, if there is one, of each failure. */
final class Announcer implements Chronicle.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);
    private static final String ENTRANCE = "job-failed";

    private final Pipeline pipeline;
    private final Consumer<JobReport> onReport;

    Announcer(Pipeline pipeline, Consumer<JobReport> onReport) {
        this.pipeline = pipeline;
        this.onReport = onReport;
    }

    @Override
    public void reported(JobReport report) {
        onReport.accept(report);
    }

    @Override
    public void failed(String job, String cause) {
        if (pipeline.camel().routes().hasEntrance(ENTRANCE)) {
            String body = Json.write(Json.object(
                    "job",
                    job,
                    "error",
                    cause,
                    "time",
                    Instant.now().toString(),
                    "text",
                    "Drover job " + job + " is failing: " + cause));
            Background.thread("failure of " + job).execute(() -> send(job, body));
        }
    }

    private void send(String job, String body) {
        try {
            pipeline.request("direct:" + ENTRANCE, body);
        } catch (DroverException e) {
            LOG.warn("direct:{} did not take the failure of job {}: {}", ENTRANCE, job, Failures.describe(e));
        }
    }
}
