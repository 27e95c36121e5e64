import com.fasterxml.jackson.databind.JsonNode;
import io.drover.testing.Broker;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/**
 * Starts a broker in a folder and prints its address. Given a line, it rebuilds the rows of its one topic, prints their
 * number and the sum of id times amount, and ends.
 */
class Topic {
    public static void main(String[] args) throws Exception {
        try (Broker broker = new Broker(Files.createDirectories(Path.of(args[0])))) {
            System.out.println(broker.address());
            if (System.in.read() < 0) {
                return;
            }
            Map<String, BigDecimal> products = new HashMap<>();
            try (Admin admin = broker.admin()) {
                for (var record : broker.records(admin.listTopics().names().get().iterator().next())) {
                    JsonNode after = record.value() == null ? null : Broker.json(record.value()).get("after");
                    products.compute(record.key(), (key, before) -> after == null || after.isNull()
                            ? null
                            : new BigDecimal(after.get("id").asText()).multiply(new BigDecimal(after.get("amount").asText())));
                }
            }
            System.out.println(products.size() + " " + products.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add).toPlainString());
        }
    }
}
