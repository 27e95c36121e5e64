package io.drover.job;

import java.util.List;
import java.util.Map;

/**
 * A Kafka cluster, and how a job uses it.
 *
 * @param properties for Kafka's clients, as they document them. They may hold secrets.
 */
public record KafkaOptions(String brokers, Map<String, String> properties) {

    public KafkaOptions {
        properties = Map.copyOf(properties);
    }

    /** As {@code --kafka} gives it. */
    public static KafkaOptions of(String brokers) {
        return new KafkaOptions(brokers, Map.of());
    }

    static KafkaOptions read(YamlValue value) {
        return of(value.section(List.of("brokers", "properties"))
                .required("brokers")
                .text());
    }

    @Override
    public String toString() {
        return brokers;
    }
}
