package io.drover.apply;

import io.drover.model.Json;
import io.drover.model.Values;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.camel.Body;
import org.apache.camel.Header;
import org.jspecify.annotations.Nullable;

/** The two steps of {@code routes/examples/hive.xml} that no stock component takes exactly. */
public final class DatedFiles {
    /** What would leave the folder, hide it from Hive, or mean something in a path or to Camel. */
    private static final Pattern UNSAFE = Pattern.compile("^[._]|[\\p{Cntrl}/\\\\:*?%$]");

    /** A file to write, under a name that Hive passes over because it begins with a dot. */
    public record Draft(String name, String lines) {}

    private DatedFiles() {}

    /** A file of JSON lines for each day, in UTC, on which any of the events happened. */
    public static List<Draft> drafts(
            @Body List<Map<String, @Nullable Object>> events, @Header("DroverTable") String table) {
        Map<LocalDate, StringBuilder> days = new TreeMap<>();
        for (Map<String, @Nullable Object> event : events) {
            Map<String, @Nullable Object> line = new LinkedHashMap<>();
            event.forEach((name, value) -> line.put(name, value == null ? null : forHive(value)));
            LocalDate day = LocalDate.ofInstant((Instant) Objects.requireNonNull(event.get("_time")), ZoneOffset.UTC);
            days.computeIfAbsent(day, key -> new StringBuilder())
                    .append(Json.write(line))
                    .append('\n');
        }
        String folder = UNSAFE.matcher(table)
                .replaceAll(match ->
                        "%" + HexFormat.of().toHexDigits((byte) match.group().charAt(0)));
        return days.entrySet().stream()
                .map(day -> new Draft(
                        folder + "/dt=" + day.getKey() + "/." + UUID.randomUUID() + ".json",
                        day.getValue().toString()))
                .toList();
    }

    /** A decimal is a string, since Hive reads a number with a point as a double first. */
    private static Object forHive(Object value) {
        if (value instanceof Long || value instanceof Boolean || value instanceof Double || value instanceof Float) {
            return value;
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return Values.format(value instanceof Instant time ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : value);
    }

    /** Flushes a draft to disk, which camel-file does not, and then lets Hive see it. */
    public static void publish(@Header("CamelFileNameProduced") String written) throws IOException {
        Path draft = Path.of(written).toAbsolutePath();
        flush(draft);
        Files.move(
                draft,
                draft.resolveSibling(draft.getFileName().toString().substring(1)),
                StandardCopyOption.ATOMIC_MOVE);
        // The folders of the day and of the table may be new too.
        Path folder = draft.getParent();
        for (int level = 0; level < 3 && folder != null; level++, folder = folder.getParent()) {
            flush(folder);
        }
    }

    private static void flush(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
