import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a script at 2,000 changes a second, and times each transaction from just before its commit until the target
 * shows its last insert. Arguments: the source's URL, the target's, and the script.
 */
class Latency {
    private static final long NANOS_PER_TRANSACTION = 50_000_000;
    private static final long LONGEST_WAIT_NANOS = 30_000_000_000L;

    public static void main(String[] args) throws Exception {
        Map<String, Long> pending = new ConcurrentHashMap<>();
        FutureTask<Double> writer = new FutureTask<>(() -> write(args[0], Files.readAllLines(Path.of(args[2])), pending));
        new Thread(writer).start();
        List<Long> millis = new ArrayList<>();
        try (Connection target = DriverManager.getConnection(args[1]);
                Statement statement = target.createStatement()) {
            while (!writer.isDone() || !pending.isEmpty()) {
                Thread.sleep(3);
                String ids = String.join(",", pending.keySet());
                try (ResultSet found = statement.executeQuery("SELECT id FROM live WHERE id IN (" + (ids.isEmpty() ? 0 : ids) + ")")) {
                    while (found.next()) {
                        millis.add((System.nanoTime() - pending.remove(found.getString(1))) / 1_000_000);
                    }
                }
                if (pending.values().stream().anyMatch(since -> System.nanoTime() - since > LONGEST_WAIT_NANOS)) {
                    throw new IllegalStateException("A change has not arrived");
                }
            }
        }
        Collections.sort(millis);
        System.out.printf(
                "commit to visible at %.0f changes/s: median %d ms, p99 %d ms, worst %d ms, of %d transactions%n",
                writer.get(), millis.get(millis.size() / 2), millis.get(millis.size() * 99 / 100), Collections.max(millis), millis.size());
    }

    /** Returns the rate that it kept. */
    private static double write(String url, List<String> script, Map<String, Long> pending) throws Exception {
        try (Connection source = DriverManager.getConnection(url);
                Statement statement = source.createStatement()) {
            long start = System.nanoTime();
            long transactions = 0;
            String lastInsert = "";
            for (String sql : script) {
                if (sql.startsWith("BEGIN")) {
                    LockSupport.parkNanos(start + transactions++ * NANOS_PER_TRANSACTION - System.nanoTime());
                } else if (sql.startsWith("INSERT")) {
                    lastInsert = sql.substring(sql.indexOf('(') + 1, sql.indexOf(','));
                } else if (sql.startsWith("COMMIT")) {
                    pending.put(lastInsert, System.nanoTime());
                }
                statement.execute(sql);
            }
            return (script.size() - 2 * transactions) * 1e9 / (System.nanoTime() - start);
        }
    }
}
