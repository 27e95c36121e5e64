package io.drover.kafka;

import io.drover.job.KafkaOptions;
import io.drover.model.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;

/**
 * A topic that is named after a table.
 *
 * @param id differs from that of an earlier topic of the same name
 */
public record Topic(String name, String id, TableName table) {

    /** Those that the job's prefix or template matches, and that the login may see. */
    public static List<Topic> all(KafkaOptions options) {
        Clients clients = Clients.of(options);
        Admin admin = clients.admin();
        try {
            return admin.listTopics().listings().toCompletionStage().toCompletableFuture().join().stream()
                    .flatMap(topic -> TopicNames.tableOf(options, topic.name())
                            .map(table ->
                                    new Topic(topic.name(), topic.topicId().toString(), table))
                            .stream())
                    .sorted(Comparator.comparing(Topic::name))
                    .toList();
        } catch (CompletionException e) {
            throw clients.explain(e, "the list of topics");
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
