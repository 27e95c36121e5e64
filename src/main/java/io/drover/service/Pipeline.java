package io.drover.service;

import io.drover.apply.Breaker;
import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.cdc.CdcContext;
import io.drover.cdc.CutOverJobs;
import io.drover.cdc.Cutover;
import io.drover.cdc.CutoverUndo;
import io.drover.cdc.Following;
import io.drover.cdc.LastSends;
import io.drover.dialect.Failures;
import io.drover.job.ConfigRows;
import io.drover.job.Job;
import io.drover.job.Project;
import io.drover.job.TableSpec;
import io.drover.job.Via;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.sync.DigestCache;
import io.drover.transform.Script;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The Camel context that commands and the service share. It starts while the databases are being reached. */
public final class Pipeline implements AutoCloseable {

    /** Which routes are needed. A command that ends by itself starts no timers or other consumers. */
    public enum Scope {
        ONE_JOB,
        JOBS_OF_THE_FOLDER,
        /** That of {@code cdc follow}, which has timers and leaves the config table's off. */
        FOLLOWING,
        SERVICE,
        /** Builds every route of the service, and starts none. */
        CHECK
    }

    private volatile Project project;
    private final CutOverJobs cutOver = new CutOverJobs();
    private final LastSends lastSends = new LastSends();
    private final Databases databases;
    private final int workers;
    private final StatusStore status;
    private final Background<Camel> camel;
    private final @Nullable DigestCache digests;

    /** The workers are how many batches move at once, over all jobs. */
    public Pipeline(Project project, Scope scope, int workers) {
        // If two threads meet in setting up the log, it prints a warning of its own.
        LoggerFactory.getILoggerFactory();
        this.project = project;
        this.databases = new Databases(
                scope == Scope.SERVICE && project.state() != null
                        ? OptionalLong.of(new SecureRandom().nextLong(1, Long.MAX_VALUE))
                        : OptionalLong.empty());
        this.workers = workers;
        this.status = new StatusStore(this, scope);
        this.digests = scope == Scope.SERVICE ? new DigestCache() : null;
        this.camel = new Background<>("camel", () -> new Camel(this::project, databases, scope, workers));
    }

    public Project project() {
        return project;
    }

    public Databases databases() {
        return databases;
    }

    public StatusStore status() {
        return status;
    }

    CamelContext context() {
        return camel.await().context();
    }

    Camel camel() {
        return camel.await();
    }

    void setProject(Project edited) {
        project = edited;
    }

    /** Throws if the job has a bad script, or names a route that the folder does not have. */
    public void check(Job job) {
        Script.check(List.of(job));
        for (TableSpec table :
                job.parts().flatMap(part -> part.tables().stream()).toList()) {
            Stream.concat(
                            Stream.ofNullable(table.mapping().via()).map(Via::uri),
                            Stream.ofNullable(table.sync().fanOut()))
                    .forEach(uri -> expectRoute(job, uri, ConfigException::new));
        }
    }

    private void expectRoute(Job job, String uri, Function<String, DroverException> failure) {
        if (!Gates.nameIn(uri).map(camel().routes()::hasEntrance).orElse(true)) {
            throw failure.apply("No route has <from uri=\"" + uri + "\"/>, which job " + job.name()
                    + " names: add one to the routes folder.");
        }
    }

    /** How many XML routes there are. It throws if one cannot be built. */
    public int countXmlRoutes() {
        return camel().routes().size();
    }

    public Dispatch dispatch() {
        return new Dispatch(this, workers, digests);
    }

    /** The job, able to send rows via the folder's routes. */
    Job routed(Job job) {
        return job.sendingBy((uri, table, rows) -> {
            expectRoute(job, uri, DroverException::new);
            try {
                return request(uri, rows, Map.of("DroverTable", table));
            } catch (DroverException e) {
                throw new DroverException("The route " + uri + " failed: " + Failures.sentence(e), e);
            }
        });
    }

    public CdcContext cdc() {
        return new CdcContext(this::context, databases::get, project.state(), this::request, cutOver, lastSends);
    }

    /** Throws if a job's source answers, and has no triggers for it. */
    public void expectCapture(Job job) {
        if (job.from().isDatabase()) {
            reporting(new JobReport(job.name()), () -> Following.expectInstalled(job, databases.get(job.from())));
        }
    }

    public void cutOver(Job job, boolean reverse, boolean acceptsRisk, JobReport report) {
        reporting(report, () -> new Cutover(cdc(), runOf(job, report)).run(reverse, acceptsRisk));
    }

    public void undoCutOver(Job job, JobReport report) {
        reporting(report, () -> new CutoverUndo(runOf(job, report)).run());
    }

    private JobRun runOf(Job job, JobReport report) {
        Databases.Pair ends = databases.of(job);
        return new JobRun(routed(job), ends.source(), ends.target(), false, report);
    }

    /** The jobs of {@code drover.yaml}, and those that the config table has now. */
    public ConfigRows.Result jobs() {
        ConfigRows.Result rows = project.configTable() == null
                ? new ConfigRows.Result(List.of(), List.of())
                : (ConfigRows.Result) request(ConfigTableRoutes.READ, "");
        return new ConfigRows.Result(
                Stream.concat(project.jobs().stream(), rows.jobs().stream()).toList(), rows.problems());
    }

    static void reporting(JobReport report, Breaker.Step step) {
        try {
            step.run();
        } catch (ConfigException e) {
            throw e;
        } catch (DroverException | SQLException e) {
            report.fail(Failures.sentence(e));
        } finally {
            report.end();
        }
    }

    Object request(String uri, Object body) {
        return request(uri, body, Map.of());
    }

    private Object request(String uri, Object body, Map<String, Object> headers) {
        ProducerTemplate template = context().createProducerTemplate(1);
        try {
            Exchange result = template.send(uri, exchange -> {
                exchange.getMessage().setBody(body);
                headers.forEach(exchange.getMessage()::setHeader);
            });
            if (result.getException() instanceof DroverException failure) {
                throw failure;
            } else if (result.getException() != null) {
                throw new DroverException(Failures.sentence(result.getException()), result.getException());
            }
            return result.getMessage().getBody();
        } finally {
            template.stop();
        }
    }

    @Override
    public void close() {
        status.close();
        Failures.closeQuietly(() -> camel.await().close());
        databases.close();
    }
}
