package io.drover.kafka;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The client under camel-kafka, which itself tells only whether a whole batch failed. */
final class ParcelProducer extends KafkaProducer<Parcel, byte[]> {

    ParcelProducer(Map<String, Object> settings) {
        super(settings, (topic, parcel) -> parcel.key, new ByteArraySerializer());
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<Parcel, byte[]> record, Callback callback) {
        Parcel parcel = record.key();
        Future<RecordMetadata> answer = super.send(record, (metadata, failure) -> {
            parcel.failure = failure;
            parcel.delivered = failure == null;
            callback.onCompletion(metadata, failure instanceof RecordTooLargeException ? null : failure);
        });
        // A send that waited in vain for the broker only reports it, and each of the batch would wait as long.
        Exception failure = parcel.failure;
        if (failure != null && !(failure instanceof RecordTooLargeException)) {
            throw new KafkaException(failure);
        }
        return answer;
    }

    /** What is still unsent was never acknowledged, and is not worth waiting for. */
    @Override
    public void close() {
        close(Duration.ZERO);
    }
}
