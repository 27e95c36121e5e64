package io.drover.kafka;

import io.drover.apply.EventSink;
import io.drover.dialect.Failures;
import io.drover.job.KafkaOptions;
import io.drover.model.DroverException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Opens Kafka's clients and words their failures. The login goes straight to them, so Camel never holds it. */
record Clients(String brokers, Map<String, String> properties) {
    private static final Map<String, String> FOR_ALL = Map.of(
            "request.timeout.ms", "8000",
            "default.api.timeout.ms", "10000",
            "socket.connection.setup.timeout.ms", "5000",
            "enable.metrics.push", "false");

    private static final Map<String, String> FOR_PRODUCERS = Map.of(
            "acks", "all",
            "enable.idempotence", "true",
            "max.block.ms", "10000",
            "delivery.timeout.ms", "12000",
            "linger.ms", "2",
            "batch.size", "65536",
            "compression.type", "lz4");

    private static final Map<String, String> FOR_CONSUMERS = Map.of(
            "fetch.max.wait.ms",
            "100",
            "enable.auto.commit",
            "false",
            "auto.offset.reset",
            "earliest",
            "allow.auto.create.topics",
            "false",
            "isolation.level",
            "read_committed",
            "session.timeout.ms",
            "10000",
            "heartbeat.interval.ms",
            "1000",
            "max.poll.records",
            "5000",
            "fetch.max.bytes",
            "4194304");

    static Clients of(KafkaOptions options) {
        return new Clients(options.brokers(), options.properties());
    }

    Admin admin() {
        return open(Map.of(), Admin::create);
    }

    ParcelProducer producer() {
        return open(FOR_PRODUCERS, ParcelProducer::new);
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        return consumer(
                settings -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    <T> T consumer(Function<Map<String, Object>, T> constructor) {
        return open(FOR_CONSUMERS, constructor);
    }

    private <T> T open(Map<String, String> defaults, Function<Map<String, Object>, T> constructor) {
        Map<String, Object> settings = new HashMap<>(FOR_ALL);
        settings.putAll(defaults);
        settings.putAll(properties);
        settings.put("bootstrap.servers", brokers);
        try {
            return constructor.apply(settings);
        } catch (KafkaException e) {
            String reason = Failures.firstLine(Failures.root(e));
            if (reason.startsWith("No resolvable bootstrap urls")) {
                throw unavailable("no broker's name resolves", e);
            }
            // The complaint about a malformed login quotes it, so neither it nor its exception is passed on.
            boolean isLogin = properties.containsKey("sasl.jaas.config") && isFromJaas(e);
            throw new DroverException("Kafka's client refuses its settings ("
                    + (isLogin ? "sasl.jaas.config must read: a.LoginModule required name=\"value\";" : reason)
                    + "): correct 'properties' under 'kafka'.");
        }
    }

    private static boolean isFromJaas(Throwable failure) {
        for (StackTraceElement frame : Failures.root(failure).getStackTrace()) {
            if (frame.getClassName().contains("Jaas") || frame.getClassName().contains("LoginContext")) {
                return true;
            }
        }
        return false;
    }

    /** The failure as one sentence, which is {@link EventSink.Unavailable} if it may pass. */
    DroverException explain(Throwable failure, String topic) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String reason = Failures.firstLine(cause);
            if (cause instanceof DroverException ours) {
                return ours;
            } else if (cause instanceof RetriableException) {
                return unavailable(reason, failure);
            } else if (cause instanceof AuthenticationException) {
                return new DroverException(
                        "Kafka at " + brokers + " refuses the login (" + reason
                                + "): correct 'properties' under 'kafka'.",
                        failure);
            } else if (cause instanceof AuthorizationException) {
                return new DroverException(
                        "Kafka at " + brokers + " denies access for " + topic + " (" + reason
                                + "): grant it to the login.",
                        failure);
            }
        }
        return new DroverException(
                "Kafka at " + brokers + " failed for " + topic + ": " + Failures.firstLine(Failures.root(failure))
                        + ".",
                failure);
    }

    EventSink.Unavailable unavailable(String reason, Throwable failure) {
        return new EventSink.Unavailable(
                "Kafka at " + brokers + " does not answer (" + reason
                        + "): check that it runs, and that security.protocol is the one it expects.",
                failure);
    }

    @Override
    public String toString() {
        return brokers;
    }
}
