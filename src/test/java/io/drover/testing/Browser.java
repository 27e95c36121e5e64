package io.drover.testing;

import io.drover.model.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One tab of headless Chromium, driven through the DevTools protocol. It can reach no host but 127.0.0.1. */
public final class Browser implements AutoCloseable {
    private static final Pattern DEVTOOLS = Pattern.compile("DevTools listening on (\\S+)\\n");

    private final Process process;
    private final WebSocket socket;
    private final Map<Long, CompletableFuture<JsonNode>> calls = new ConcurrentHashMap<>();
    private final List<JsonNode> events = new CopyOnWriteArrayList<>();
    private String tab = "";
    private long lastCall;

    public Browser(Path folder) throws IOException {
        Path log = folder.resolve("chromium.log");
        ProcessBuilder chromium = new ProcessBuilder(
                        "chromium",
                        "--headless",
                        // Its sandbox does not start as root, or in most containers.
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-extensions",
                        "--disable-sync",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--hide-scrollbars",
                        "--window-size=1240,1000",
                        "--remote-debugging-port=0",
                        "--user-data-dir=" + folder.resolve("chromium"),
                        "about:blank")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        chromium.environment().putAll(Map.of("TMPDIR", folder.toString(), "XDG_CONFIG_HOME", folder.toString()));
        this.process = chromium.start();
        this.socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(address(log), new Listener())
                .join();
        String target = call("Target.createTarget", "url", "about:blank")
                .get("targetId")
                .text();
        tab = call("Target.attachToTarget", "targetId", target, "flatten", true)
                .get("sessionId")
                .text();
        call("Network.enable");
        call("Log.enable");
    }

    public void open(String url) {
        call("Page.navigate", "url", url);
    }

    public JsonNode evaluate(String script) {
        String orNull = "(async () => { try { return await (" + script + ") ?? null } catch { return null } })()";
        return call("Runtime.evaluate", "expression", orNull, "returnByValue", true, "awaitPromise", true)
                .get("result", "value");
    }

    /** Waits for a script to be truthy, also across a change of page. */
    public void await(String script) {
        Await.until(() -> script + " in:\n" + evaluate("document.body.innerText") + "\n" + complaints(), () -> {
            Await.pause(50);
            Map<?, ?> answer = send("Runtime.evaluate", "expression", "Boolean(" + script + ")");
            return answer.get("result") instanceof JsonNode result
                    && result.get("result", "type").text().equals("boolean")
                    && result.get("result", "value").text().equals("true");
        });
    }

    /** Waits until an element that the selector matches is visible and has the text in it. */
    public void awaitText(String selector, String text) {
        await(find(selector, text));
    }

    /** Clicks such an element with the mouse, so that one which is covered or disabled does nothing. */
    public void click(String selector, String text) {
        awaitText(selector, text);
        JsonNode box = evaluate("(it => (it.scrollIntoView({block: 'nearest'}), it.getBoundingClientRect().toJSON()))("
                + find(selector, text) + ")");
        long x = box.get("x").number() + box.get("width").number() / 2;
        long y = box.get("y").number() + box.get("height").number() / 2;
        for (String type : List.of("mousePressed", "mouseReleased")) {
            call("Input.dispatchMouseEvent", "type", type, "x", x, "y", y, "button", "left", "clickCount", 1);
        }
    }

    public void type(String selector, String text) {
        click(selector, "");
        call("Input.insertText", "text", text);
    }

    public void screenshot(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(
                file,
                Base64.getDecoder()
                        .decode(call("Page.captureScreenshot").get("data").text()));
    }

    /** Every URL that the tab has asked for. */
    public List<String> requests() {
        return events("Network.requestWillBeSent", "request", "url");
    }

    /** What the browser has logged, such as a failed request or a breach of the content security policy. */
    public List<String> complaints() {
        return events("Log.entryAdded", "entry", "text");
    }

    @Override
    public void close() {
        List<ProcessHandle> helpers = process.descendants().toList();
        process.destroy();
        process.onExit().join();
        helpers.forEach(ProcessHandle::destroyForcibly);
    }

    private List<String> events(String method, Object... path) {
        return events.stream()
                .filter(event -> event.get("method").text().equals(method))
                .map(event -> event.get("params").get(path).text())
                .toList();
    }

    private static String find(String selector, String text) {
        return "[...document.querySelectorAll(%s)].find(it => it.checkVisibility() && it.textContent.replaceAll('\\xa0', ' ').includes(%s))"
                .formatted(Json.write(selector), Json.write(text));
    }

    private URI address(Path log) throws IOException {
        while (true) {
            boolean isAlive = process.isAlive();
            Matcher line = DEVTOOLS.matcher(Files.readString(log));
            if (line.find()) {
                return URI.create(line.group(1));
            } else if (!isAlive) {
                throw new AssertionError("Chromium did not start:\n" + Files.readString(log));
            }
            Await.pause(20);
        }
    }

    private JsonNode call(String method, Object... parameters) {
        return new JsonNode(send(method, parameters)).get("result");
    }

    private Map<?, ?> send(String method, Object... parameters) {
        Map<String, Object> message =
                Json.object("id", ++lastCall, "method", method, "params", Json.object(parameters));
        if (!tab.isEmpty()) {
            message.put("sessionId", tab);
        }
        CompletableFuture<JsonNode> answer = new CompletableFuture<>();
        calls.put(lastCall, answer);
        socket.sendText(Json.write(message), true).join();
        return (Map<?, ?>) answer.orTimeout(90, TimeUnit.SECONDS).join().value();
    }

    private final class Listener implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean isLast) {
            text.append(part);
            if (isLast) {
                JsonNode message = JsonNode.parse(text.toString());
                text.setLength(0);
                if (((Map<?, ?>) message.value()).get("id") instanceof JsonNode id) {
                    calls.remove(id.number()).complete(message);
                } else {
                    events.add(message);
                }
            }
            return WebSocket.Listener.super.onText(from, part, isLast);
        }
    }
}
