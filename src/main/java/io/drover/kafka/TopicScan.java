package io.drover.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic from its beginning to where it ends now, in no group. */
final class TopicScan {
    private TopicScan() {}

    static void forEach(Clients clients, String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        until(clients, topic, record -> {
            action.accept(record);
            return false;
        });
    }

    static void until(Clients clients, String topic, Predicate<ConsumerRecord<byte[], byte[]>> isLast) {
        try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofSeconds(1));
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (isLast.test(record)) {
                        return;
                    }
                }
                if (records.isEmpty()) {
                    // A poll never fails for a broker that is gone, but this does.
                    consumer.endOffsets(partitions);
                }
            }
        } catch (KafkaException e) {
            throw clients.explain(e, topic);
        }
    }
}
