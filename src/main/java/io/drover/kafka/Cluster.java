package io.drover.kafka;

import io.drover.job.KafkaOptions;
import io.drover.model.DroverException;
import io.drover.model.Events;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.kafka.DefaultKafkaClientFactory;
import org.apache.camel.component.kafka.KafkaComponent;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/** The camel-kafka component of one cluster and login. All tables that go there share its one producer. */
final class Cluster extends KafkaComponent {
    private final Clients clients;
    private final String scheme;
    private final ProducerTemplate template;
    private final Map<String, Events.Origin> owners = new ConcurrentHashMap<>();
    private @Nullable Admin admin;

    private Cluster(CamelContext context, Clients clients, String scheme) {
        super(context);
        this.clients = clients;
        this.scheme = scheme;
        this.template = context.createProducerTemplate();
        getConfiguration().setBrokers(clients.brokers());
        getConfiguration().setRecordMetadata(false);
        // Without serializers to convert for, camel-kafka passes keys and values on as they are.
        getConfiguration().setKeySerializer(null);
        getConfiguration().setValueSerializer(null);
        setKafkaClientFactory(new DefaultKafkaClientFactory() {
            @Override
            public Producer<?, ?> getProducer(Properties ignored) {
                return clients.producer();
            }
        });
    }

    static synchronized Cluster of(CamelContext context, KafkaOptions options) {
        Clients clients = Clients.of(options);
        for (int number = 1; ; number++) {
            String scheme = "kafka-" + number;
            if (context.hasComponent(scheme) == null) {
                context.addComponent(scheme, new Cluster(context, clients, scheme));
            }
            if (context.getComponent(scheme) instanceof Cluster cluster && cluster.clients.equals(clients)) {
                return cluster;
            }
        }
    }

    /** A new endpoint for a consumer of these topics. */
    Endpoint endpoint(String topics) throws Exception {
        return createEndpoint(scheme + "://" + topics);
    }

    /** Returns when the route has, with any failure in the Exchange. */
    void send(String route, Exchange exchange) {
        exchange.setProperty("DroverKafka", scheme + ":events");
        template.send(route, exchange);
    }

    /**
     * Creates the topic, unless it exists or the login may not. Compaction would take rows of one key for versions
     * of one row, so a table that has such rows keeps all its records instead.
     */
    void prepare(String topic, @Nullable Integer partitions, Events events) {
        Events.Origin owner = owners.computeIfAbsent(topic, name -> events.origin());
        if (!owner.equals(events.origin())) {
            throw new DroverException(
                    "Both " + owner.table() + " and " + events.origin().table() + " would go to the topic " + topic
                            + ": put {schema} and {table} into 'topic', or give each job its own 'topic_prefix'.");
        }
        NewTopic wanted = new NewTopic(topic, Optional.ofNullable(partitions), Optional.empty())
                .configs(
                        events.unique()
                                ? Map.of("cleanup.policy", "compact")
                                : Map.of("cleanup.policy", "delete", "retention.ms", "-1"));
        try {
            admin().createTopics(List.of(wanted))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            if (!(cause instanceof TopicExistsException
                    || cause instanceof AuthorizationException
                    || cause instanceof PolicyViolationException)) {
                throw clients.explain(e, topic);
            }
        }
    }

    private synchronized Admin admin() {
        if (admin == null) {
            admin = clients.admin();
        }
        return admin;
    }

    @Override
    protected synchronized void doStop() throws Exception {
        template.stop();
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
        super.doStop();
    }
}
