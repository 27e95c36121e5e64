package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Child;
import io.drover.testing.JsonNode;
import io.drover.testing.Proxy;
import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Replicas of the service, each a process of its own, share their jobs. */
class ClusterTest extends EndToEnd {
    private static final int JOBS = 20;
    private static final int FOLLOWERS = 12;
    private static final Pattern CONSOLE =
            Pattern.compile("The console is at (\\S+) for the user admin, whose password is in (\\S+)");
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    /** A process, which reaches the target and Quartz's tables through a proxy of its own. */
    private record Replica(Child process, Proxy proxy) {

        String call(String method, String path) {
            Matcher console = CONSOLE.matcher(process.output());
            assertThat(console.find()).as(process.output()).isTrue();
            try {
                String login =
                        "admin:" + Files.readString(Path.of(console.group(2))).strip();
                HttpRequest request = HttpRequest.newBuilder(URI.create(console.group(1) + path))
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)))
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build();
                HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
                assertThat(response.statusCode()).as(response.body()).isBetween(200, 202);
                return response.body();
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        List<String> jobs(String... states) {
            Await.pause(100);
            return JsonNode.parse(call("GET", "api/status")).get("jobs").list().stream()
                    .filter(job -> List.of(states).contains(job.get("state").text()))
                    .map(job -> job.get("name").text())
                    .toList();
        }

        List<String> held() {
            return jobs("idle", "running", "following");
        }
    }

    private final List<Replica> replicas = new ArrayList<>();

    @Test
    void threeReplicasShareTwentyJobsThoughOneIsKilledAndOneFrozen() throws Exception {
        start();
        Replica killed = replicas.get(0);
        Replica frozen = replicas.get(1);
        Replica survivor = replicas.get(2);
        await(
                "an even share",
                () -> replicas.stream().map(Replica::held).allMatch(held -> held.size() == 6 || held.size() == 7));
        awaitExactTargets();

        // It freezes with old rows written and not committed, and with the locks on them.
        Proxy.Trap trap = frozen.proxy().trap(Proxy.Side.BEFORE, commitOfRows());
        change("UPDATE %s SET v = 2");
        await("a commit of rows", trap::isSprung);
        frozen.process().signal("STOP");
        killed.process().close();
        change("UPDATE %s SET v = 3", "DELETE FROM %s WHERE id = 1", "INSERT INTO %s VALUES (100, 3)");
        await("the survivor to have every job", () -> survivor.held().size() == JOBS);
        awaitExactTargets();
        await(
                "the end of its sessions",
                () -> survivor.process().output().contains("so its sessions in new were ended"));

        frozen.proxy().release();
        frozen.process().signal("CONT");
        await(
                "the two to share",
                () -> survivor.held().size() == JOBS / 2 && frozen.held().size() == JOBS / 2);
        assertThat(survivor.held()).doesNotContainAnyElementsOf(frozen.held());
        assertThat(targetRows()).isEqualTo(sourceRows());
        change("UPDATE %s SET v = 4 WHERE id > 10");
        awaitExactTargets();

        steerFromAnotherReplica(frozen, survivor);
    }

    private void steerFromAnotherReplica(Replica one, Replica other) throws Exception {
        Replica holder = one.held().contains("t0") ? one : other;
        Replica bystander = one.held().contains("t0") ? other : one;
        bystander.call("POST", "api/pause?job=t0");
        await("the pause", () -> holder.jobs("paused").contains("t0"));

        holder.process().signal("TERM");
        holder.process().awaitEnd();
        await("the jobs to be handed on", () -> bystander.held().size() == JOBS - 1);
        assertThat(bystander.jobs("paused")).containsExactly("t0");

        source.execute("UPDATE t0 SET v = 5");
        bystander.call("POST", "api/resume?job=t0");
        awaitExactTargets();
    }

    /** Followers without a cron, and then syncs on a timer. */
    private void start() throws IOException {
        open(TestServer.POSTGRES);
        change("CREATE TABLE %s (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_20");
        drover("cdc", "install", "--from", source.url(), "--tables", each(FOLLOWERS, "%s", ","))
                .expect(0);
        String jobs = IntStream.range(0, JOBS)
                .mapToObj(i -> "- {name: t%d, from: old, to: new, tables: [t%d], %s}\n"
                        .formatted(i, i, i < FOLLOWERS ? "mode: cdc" : "mode: sync, cron: '0/2 * * * * ?'"))
                .collect(Collectors.joining());
        for (int i = 0; i < 3; i++) {
            Proxy proxy = closeLater(new Proxy(target));
            write(
                    i + "/drover.yaml",
                    "connections: {old: {url: '%s'}, new: {url: '%s'}}\nstate: new\njobs:\n%s"
                            .formatted(source.url(), proxy.url(), jobs));
            replicas.add(
                    new Replica(closeLater(new Child(dir, "run", "--console", "0", "--dir", dir + "/" + i)), proxy));
        }
        replicas.forEach(replica ->
                replica.process().await(() -> replica.process().output().contains("Drover is running")));
    }

    /** The first statement of Drover's state that follows a write of rows, which their transaction ends with. */
    private static Predicate<String> commitOfRows() {
        ThreadLocal<Boolean> hasWritten = ThreadLocal.withInitial(() -> false);
        Pattern write = Pattern.compile("(UPDATE|INSERT INTO|MERGE INTO|COPY) [\\w\".]*\\bt\\d+\\b");
        return request -> {
            hasWritten.set(hasWritten.get() || write.matcher(request).find());
            return hasWritten.get() && request.contains("UPDATE drover_");
        };
    }

    private static String each(int tables, String format, String between) {
        return IntStream.range(0, tables)
                .mapToObj(i -> format.replace("%s", "t" + i))
                .collect(Collectors.joining(between));
    }

    private void change(String... statements) {
        Stream.of(statements)
                .forEach(statement -> source.execute(each(JOBS, statement, ";").split(";")));
    }

    private List<String> sourceRows() {
        return rows(source);
    }

    private List<String> targetRows() {
        return Inspect.tables(target).containsAll(List.of(each(JOBS, "%s", ",").split(","))) ? rows(target) : List.of();
    }

    private static List<String> rows(Scratch database) {
        return database.rows(each(JOBS, "SELECT '%s', id, v FROM %s", " UNION ALL ")).stream()
                .sorted()
                .toList();
    }

    private void awaitExactTargets() {
        List<String> expected = sourceRows();
        await("exact targets", () -> {
            Await.pause(100);
            return targetRows().equals(expected);
        });
    }

    private void await(String what, BooleanSupplier condition) {
        Await.until(
                () -> what
                        + replicas.stream()
                                .map(replica -> "\n\n" + replica.process().output())
                                .collect(Collectors.joining()),
                condition);
    }
}
