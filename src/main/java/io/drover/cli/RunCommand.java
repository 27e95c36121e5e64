package io.drover.cli;

import io.drover.service.ClusterTimers;
import io.drover.job.Endpoint;
import io.drover.service.Timers;

import io.drover.service.Companion;
import io.drover.service.LocalTimers;

import io.drover.console.Console;
import io.drover.job.ConfigRows;
import io.drover.job.Project;
import io.drover.model.ConfigException;
import io.drover.service.Pipeline;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run the folder's jobs and config table as a service, or once.")
final class RunCommand extends FolderCommand {

    @Option(names = "--once", description = "Run the jobs now, and exit.")
    private boolean once;

    @Option(names = "--replace", description = CopyCommand.REPLACE_HELP + " Only with --once.")
    private boolean replace;

    @Option(
            names = "--console",
            paramLabel = "ADDRESS",
            defaultValue = "${env:DROVER_CONSOLE}",
            description = "Where the status page, Hawtio, health and metrics are served: PORT, HOST:PORT or off"
                    + " (default: DROVER_CONSOLE, or else 127.0.0.1:8080).")
    private @Nullable String console;

    @Parameters(paramLabel = "JOB", description = "With --once, the jobs to run (default: all).")
    private List<String> names = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        if (!once && (replace || !names.isEmpty())) {
            throw new ConfigException(
                    "Job names and --replace go with --once: add it, or set \"load: replace\" in the job.");
        }
        Project project = project();
        if (project.jobs().isEmpty() && project.configTable() == null) {
            throw noJobs();
        }
        try (Pipeline pipeline = pipeline(project, once ? Pipeline.Scope.JOBS_OF_THE_FOLDER : Pipeline.Scope.SERVICE)) {
            return once ? runOnce(pipeline) : serve(pipeline, timers(pipeline), service -> service.start(companions(project)));
        }
    }

    private static Timers timers(Pipeline pipeline) {
        Endpoint state = pipeline.project().state();
        return state == null ? new LocalTimers(pipeline) : new ClusterTimers(pipeline, state);
    }

    private List<Companion> companions(Project project) {
        return List.of(Console.at(console, project.dir()));
    }

    private int runOnce(Pipeline pipeline) {
        ConfigRows.Result found = jobs(pipeline, names);
        int status = runAll(
                found.jobs(), (job, report) -> pipeline.run(replace ? job.allowedToReplace() : job, false, report));
        return found.problems().isEmpty() ? status : ExitStatus.FAILED;
    }
}
