package io.drover.service;

import io.drover.apply.ApplyRoutes;
import io.drover.apply.Breaker;
import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.cdc.CdcContext;
import io.drover.cdc.CdcRoutes;
import io.drover.cdc.Cutover;
import io.drover.cdc.Following;
import io.drover.copy.CopyRoutes;
import io.drover.copy.RetryRoutes;
import io.drover.dialect.Failures;
import io.drover.job.ConfigRows;
import io.drover.job.ConfigTable;
import io.drover.job.Job;
import io.drover.job.Project;
import io.drover.job.TableSpec;
import io.drover.migrate.MigrateRoutes;
import io.drover.migrate.MigrateRun;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.sync.DigestCache;
import io.drover.sync.SyncRoutes;
import io.drover.sync.SyncRun;
import io.drover.table.TableComponent;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.NoErrorHandlerBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.main.Main;
import org.apache.camel.main.SimpleMainShutdownStrategy;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/** The Camel context that commands and the service share. It starts while the databases are being reached. */
public final class Pipeline implements AutoCloseable {

    /** Which routes are needed. A command that ends by itself starts no timers or other consumers. */
    public enum Scope {
        ONE_JOB,
        JOBS_OF_THE_FOLDER,
        /** That of {@code cdc follow}, which has timers and leaves the config table's off. */
        FOLLOWING,
        SERVICE
    }

    private final Project project;
    private final Databases databases = new Databases();
    private final Background<Main> camel;
    private final @Nullable DigestCache digests;

    /** The workers are how many batches move at once, over all jobs. */
    public Pipeline(Project project, Scope scope, int workers) {
        this.project = project;
        this.digests = scope == Scope.SERVICE ? new DigestCache() : null;
        this.camel = new Background<>("camel", () -> start(scope, workers));
    }

    public Project project() {
        return project;
    }

    public Databases databases() {
        return databases;
    }

    CamelContext context() {
        return camel.await().getCamelContext();
    }

    /** Runs a job to its end. Whatever goes wrong with it is in the report. */
    public void run(Job job, boolean onlyIfChanged, JobReport report) {
        if (job.mode() == Job.Mode.CDC) {
            reporting(report, () -> Following.drain(cdc(), routed(job), report));
            return;
        } else if (job.mode() == Job.Mode.MIGRATE) {
            send(job, onlyIfChanged, report, run -> request(MigrateRoutes.MIGRATE, migration(run, true)));
            return;
        }
        Predicate<TableSpec> isCompared = table -> job.mode() != Job.Mode.COPY || table.load() == TableSpec.Load.UPSERT;
        send(job, onlyIfChanged, report, run -> {
            run.of(isCompared.negate()).ifPresent(part -> request(CopyRoutes.COPY, part));
            run.of(isCompared)
                    .ifPresent(
                            part -> request(SyncRoutes.SYNC, new SyncRun(part, SyncRun.Purpose.SYNC, null, digests)));
        });
    }

    /** Compares a job's tables, whatever its mode. The script is as in {@link SyncRun}. */
    public void compare(Job job, SyncRun.Purpose purpose, @Nullable PrintWriter script, JobReport report) {
        if (job.mode() != Job.Mode.MIGRATE) {
            send(job, false, report, run -> request(SyncRoutes.SYNC, new SyncRun(run, purpose, script, null)));
        } else if (script == null) {
            send(job, false, report, run -> request(MigrateRoutes.MIGRATE, migration(run, purpose.writes())));
        } else {
            throw new ConfigException("The job " + job.name()
                    + " is a migration, which only a run can mend, as it gives ids: leave out --sql.");
        }
    }

    /** A job with its connections, for work that writes nothing and has no report. */
    public MigrateRun rehearsal(Job job) {
        Databases.Pair ends = databases.of(job);
        return migration(
                new JobRun(routed(job), ends.source(), ends.target(), false, new JobReport(job.name())), false);
    }

    private MigrateRun migration(JobRun run, boolean writes) {
        return new MigrateRun(run, writes, project.jobs(), databases::get);
    }

    /** The job, able to send rows via the folder's routes. */
    Job routed(Job job) {
        return job.sendingBy((uri, table, rows) -> {
            if (context().getRoutes().stream()
                    .noneMatch(route -> route.getEndpoint().getEndpointBaseUri().equals(uri.replace(":", "://")))) {
                throw new DroverException("No route has <from uri=\"" + uri
                        + "\"/>, which the job names under \"via\": add one to the routes folder.");
            }
            try {
                return request(uri, rows, Map.of("DroverTable", table));
            } catch (DroverException e) {
                throw new DroverException("The route " + uri + " failed: " + Failures.sentence(e), e);
            }
        });
    }

    public CdcContext cdc() {
        return new CdcContext(this::context, databases::get, project.state(), this::request);
    }

    /** Throws if a job's source answers, and has no triggers for it. */
    public void expectCapture(Job job) {
        if (job.from().isDatabase()) {
            reporting(new JobReport(job.name()), () -> Following.expectInstalled(job, databases.get(job.from())));
        }
    }

    public void cutOver(Job job, boolean reverse, JobReport report) {
        reporting(report, () -> {
            Databases.Pair ends = databases.of(job);
            new Cutover(cdc(), new JobRun(routed(job), ends.source(), ends.target(), false, report)).run(reverse);
        });
    }

    /** Each run of a sync or a drain tries its rejects again. */
    public void retryRejects(Job job, JobReport report) {
        if (job.mode() == Job.Mode.COPY
                && job.tables().stream().noneMatch(table -> table.load() == TableSpec.Load.UPSERT)) {
            send(job, false, report, run -> request(RetryRoutes.RETRY, run));
        } else {
            run(job, false, report);
        }
    }

    /** The jobs of {@code drover.yaml}, and those that the config table has now. */
    public ConfigRows.Result jobs() {
        ConfigRows.Result rows = project.configTable() == null
                ? new ConfigRows.Result(List.of(), List.of())
                : (ConfigRows.Result) request(ConfigTableRoutes.READ, "");
        return new ConfigRows.Result(
                Stream.concat(project.jobs().stream(), rows.jobs().stream()).toList(), rows.problems());
    }

    private void send(Job job, boolean onlyIfChanged, JobReport report, Consumer<JobRun> route) {
        reporting(report, () -> {
            Databases.Pair ends = databases.of(job);
            route.accept(new JobRun(routed(job), ends.source(), ends.target(), onlyIfChanged, report));
        });
    }

    private static void reporting(JobReport report, Breaker.Step step) {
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

    private Main start(Scope scope, int workers) {
        ConfigTable configTable = scope == Scope.ONE_JOB ? null : project.configTable();
        List<RouteDefinition> routes = XmlRoutes.load(project.dir()).stream()
                .filter(route -> configTable != null || !route.getId().startsWith("config-table"))
                .filter(route -> scope == Scope.SERVICE || !route.getId().matches("config-table-(timer|poll)"))
                .filter(route -> scope == Scope.SERVICE
                        || scope == Scope.FOLLOWING
                        || route.getInput().getUri().startsWith("direct:"))
                .toList();
        Main main = new Main();
        // The default one holds up a Ctrl-C for 20 seconds, waiting for a run loop that is never entered.
        main.setShutdownStrategy(new SimpleMainShutdownStrategy());
        main.setDefaultPropertyPlaceholderLocation(
                "file:" + project.dir().resolve("application.properties") + ";optional=true");
        main.configure()
                .withName("drover")
                .withRoutesCollectorEnabled(false)
                .withBasePackageScanEnabled(false)
                .withStreamCachingEnabled(false)
                .withShutdownTimeout(5);
        main.configure().addRoutesBuilder(new ApplyRoutes());
        main.configure().addRoutesBuilder(new CopyRoutes(workers));
        main.configure().addRoutesBuilder(new RetryRoutes());
        main.configure().addRoutesBuilder(new SyncRoutes(workers));
        main.configure().addRoutesBuilder(new CdcRoutes(workers));
        main.configure().addRoutesBuilder(new MigrateRoutes(workers));
        if (configTable != null) {
            main.addInitialProperty("drover.config-table.poll", configTable.poll());
            main.configure().addRoutesBuilder(new ConfigTableRoutes(project, configTable, databases));
        }
        main.configure().addRoutesBuilder(new RouteBuilder() {
            @Override
            public void configure() {
                TableComponent.install(getContext());
                routes.forEach(route -> getRouteCollection().route(passingFailuresOn(route)));
            }
        });
        try {
            main.start();
            return main;
        } catch (RuntimeException e) {
            throw new ConfigException(
                    "The routes of " + project.dir() + " cannot start: " + Failures.firstLine(Failures.root(e))
                            + ". Correct the route, or application.properties.",
                    e);
        }
    }

    /** A called route's failure goes into the job's report as one sentence, not into the log as a stack trace. */
    private static RouteDefinition passingFailuresOn(RouteDefinition route) {
        if (route.getInput().getUri().startsWith("direct:")
                && route.getOutputs().stream().noneMatch(OnExceptionDefinition.class::isInstance)) {
            route.setErrorHandlerFactoryIfNull(new NoErrorHandlerBuilder());
        }
        return route;
    }

    @Override
    public void close() {
        Failures.closeQuietly(() -> camel.await().stop());
        databases.close();
    }
}
