package io.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drover.model.Json;
import io.drover.testing.Await;
import io.drover.testing.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plain HTTP to a console, with these headers' names and values in each request. It follows no redirect. */
record Client(String url, List<String> headers) {
    static final String JOLOKIA = "/hawtio/jolokia";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Client with(String... namesAndValues) {
        return new Client(
                url, Stream.concat(headers.stream(), Stream.of(namesAndValues)).toList());
    }

    Client as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    HttpResponse<String> get(String path) {
        return send("GET", path, "");
    }

    HttpResponse<String> post(String path, String body) {
        return send("POST", path, body);
    }

    JsonNode json(String path) {
        return JsonNode.parse(get(path).body());
    }

    /** Sends one request of these names and values. */
    JsonNode jolokia(Object... members) {
        return JsonNode.parse(post(JOLOKIA, Json.write(Json.object(members))).body());
    }

    JsonNode job(String name) {
        return json("/api/status").get("jobs").where("name", name);
    }

    void awaitJob(String name, Predicate<JsonNode> condition) {
        Await.until(() -> "job " + job(name), () -> condition.test(job(name)));
    }

    private HttpResponse<String> send(String method, String path, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        for (int i = 0; i < headers.size(); i += 2) {
            request.header(headers.get(i), headers.get(i + 1));
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
