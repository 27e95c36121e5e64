package io.drover.console;

import io.drover.model.Json;
import io.drover.service.JobStatus;
import io.drover.service.Jobs;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** The probes, and each job's health. No database has a say in a probe: a restart would not bring one back. */
final class Health {
    private Health() {}

    static Reply live() {
        return reply(true, Map.of());
    }

    static Reply ready(Jobs jobs) {
        return reply(jobs.isReady(), Map.of());
    }

    /** A cause may quote a row or a file, so it takes a login. */
    static Reply details(Jobs jobs, boolean withCauses) {
        List<JobStatus> all = jobs.all();
        List<Map<String, Object>> problems = StatusApi.problems(jobs);
        if (!withCauses) {
            problems.forEach(problem -> problem.remove("cause"));
        }
        return reply(
                jobs.isReady() && problems.isEmpty() && all.stream().allMatch(Health::isUp),
                Json.object(
                        "ready", jobs.isReady(),
                        "jobs", all.stream().map(job -> detail(job, withCauses)).toList(),
                        "problems", problems));
    }

    private static Map<String, Object> detail(JobStatus job, boolean withCause) {
        Map<String, Object> detail = Json.object(
                "name", job.name(),
                "status", word(isUp(job)),
                "state", StatusApi.word(job.state()),
                "failing", job.isFailing(),
                "stale", job.isStale());
        if (withCause && job.isFailing()) {
            detail.put("cause", job.lastError());
        }
        return detail;
    }

    private static boolean isUp(JobStatus job) {
        return !job.isFailing() && !job.isStale();
    }

    private static Reply reply(boolean isUp, Map<String, Object> details) {
        Map<String, Object> json = Json.object("status", word(isUp));
        json.putAll(details);
        return Reply.json(isUp ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503, json);
    }

    private static String word(boolean isUp) {
        return isUp ? "UP" : "DOWN";
    }
}
