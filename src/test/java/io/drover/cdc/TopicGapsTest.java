package io.drover.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.model.Json;
import io.drover.testing.Await;
import io.drover.testing.Broker;
import io.drover.testing.Drover;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job {@code from: kafka} stops if Kafka has removed what it needed, and only then. The broker's own cleaner compacts. */
class TopicGapsTest extends WithTopics {
    private static final Map<String, String> COMPACTED = Map.of(
            "cleanup.policy", "compact",
            "segment.ms", "1",
            "min.cleanable.dirty.ratio", "0",
            "delete.retention.ms", "86400000");

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM item", "accept_gaps: true"})
    void aDeleteThatHasExpiredStopsTheTableUntilItsRemedy(String remedy) throws Exception {
        begin(COMPACTED);
        configure("delete.retention.ms", "200");
        send("item", 0, "{\"id\":1}", null);
        compactUntil(
                records -> records.stream().noneMatch(record -> record.key().equals("{\"id\":1}")));

        assertThat(failure()).contains("may have missed deletes", "empty or drop the table");
        configure("delete.retention.ms", "999999999");
        assertThat(failure()).as("a longer retention brings nothing back").contains("may have missed deletes");

        if (remedy.startsWith("DELETE")) {
            target.execute(remedy);
        } else {
            project("", remedy);
        }
        cdc("drain", "apply").expect(0);
        project("");
        put("item", 0, 3, "\"n\":3");
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo(remedy.startsWith("DELETE") ? "2 3 9" : "1 2 3 9");
    }

    @Test
    void aTableThatSomeoneHasEmptiedIsFilledAgain() throws Exception {
        begin(Map.of());
        target.execute("TRUNCATE TABLE item");
        put("item", 0, 3, "\"n\":1");
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("1 2 3");

        for (int id = 1; id <= 3; id++) {
            send("item", 0, "{\"id\":" + id + "}", null);
        }
        cdc("drain", "apply").expect(0);
        assertThat(Drover.run("cdc", "drain", "--json", "--dir", dir.toString(), "apply")
                        .expect(0)
                        .json()
                        .get("jobs", 0)
                        .get("read")
                        .number())
                .as("a table that the topic has emptied is not filled again")
                .isZero();
    }

    @Test
    void anIdleJobAndANewOneReadACompactedTopic() throws Exception {
        begin(COMPACTED);
        // As if its last record were years old.
        target.execute("UPDATE drover_memo SET memo = '2020-01-01T00:00:00Z' WHERE memo_name = 'complete'");
        cdc("drain", "apply").expect(0);
        put("item", 0, 1, "\"n\":2");
        send("item", 0, "{\"id\":1}", null);
        compactUntil(records -> records.stream().noneMatch(record -> record.offset() == 2));
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("2 9");

        target.execute("DROP ALL OBJECTS", "CREATE TABLE item (id INT PRIMARY KEY, n INT)");
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("2 9");
    }

    @Test
    void settingsThatTheLoginCannotReadAreTakenToBeKafkasDefaults() throws Exception {
        begin(COMPACTED);
        configure("delete.retention.ms", String.valueOf(Duration.ofDays(30).toMillis()));
        broker.allow(topic("item"), AclOperation.READ);
        Drover.project(
                dir,
                source,
                target,
                "jobs: [{name: apply, mode: cdc, from: kafka, to: new, kafka: {brokers: '%s', topic_prefix: %s, properties: %s}}]"
                        .formatted(broker.saslAddress(), prefix, Json.write(Broker.login())));
        target.execute("UPDATE drover_memo SET memo = '" + Instant.now().minus(Duration.ofDays(2))
                + "' WHERE memo_name = 'complete'");
        compactUntil(records -> records.stream().noneMatch(record -> record.offset() == 2));

        assertThat(failure()).contains("may have missed deletes", "grant the login DescribeConfigs");
        broker.allow(topic("item"), AclOperation.DESCRIBE_CONFIGS);
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("1 2 9");
    }

    /** The first release stored the memos "offset" and "columns" alone. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOffsetWithoutATimeGoesByItsLastCommit(boolean isOld) throws Exception {
        begin(COMPACTED);
        target.execute(
                "DELETE FROM drover_memo WHERE memo_name NOT IN ('offset', 'columns') OR memo = '0'",
                "UPDATE item SET n = 7");
        if (isOld) {
            target.execute("UPDATE drover_table SET updated_at = '2020-01-01T00:00:00Z'");
        }
        put("item", 0, 9, "\"n\":1");
        compactUntil(records -> records.stream().noneMatch(record -> record.offset() == 2));

        cdc("drain", "apply").expect(isOld ? 1 : 0);
        assertThat(target.rows("SELECT id FROM item WHERE n = 7"))
                .as("not read again")
                .hasSize(2);
        assertThat(ids()).isEqualTo(isOld ? "1 2" : "1 2 9");
    }

    @Test
    void recordsThatKafkaHasDeletedStopTheTableOnlyIfTheyWereNotRead() throws Exception {
        begin(Map.of());
        deleteBefore(topic("item"), 2);
        cdc("drain", "apply").expect(0);

        put("item", 0, 3, "\"n\":1");
        put("item", 0, 4, "\"n\":1");
        deleteBefore(topic("item"), 3);
        assertThat(failure()).contains("offset 2", "which Kafka no longer has");

        project("", "accept_gaps: true");
        cdc("drain", "apply").expect(0);
        project("");
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("1 2 4");
    }

    @Test
    void aTopicThatHasLostRecordsOnlyBringsBackMissingRows() throws Exception {
        begin(Map.of());
        put("item", 0, 3, "\"n\":1");
        send("item", 0, "{\"id\":4}", null);
        cdc("drain", "apply").expect(0);
        deleteBefore(topic("item"), 1);
        target.execute("DELETE FROM item WHERE id = 2");
        assertThat(escapedIn(reconcileApply().expect(0))).isEqualTo(1);

        target.execute("UPDATE item SET n = 7 WHERE id = 3", "INSERT INTO item VALUES (4, 4)");
        assertThat(reconcileApply().expect(3).out()).contains("2 of its keys differ", "lost records");
        assertThat(target.rows("SELECT * FROM item")).containsExactlyInAnyOrder("1|1", "2|1", "3|7", "4|4");
    }

    @Test
    void rowsFromBeforeTheTopicAndKeysInTwoPartitionsAreLeftAlone() throws Exception {
        target.execute("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (7, 7)");
        topics("item");
        project("");
        put("item", 1, 1, "\"n\":1");
        assertThat(reconcileApply().expect(0).out()).contains("1 of its rows have no record");
        target.execute("INSERT INTO item VALUES (8, 8)");
        assertThat(reconcileApply().expect(3).out()).contains("1 of its keys differ", "they have no record");
        target.execute("DELETE FROM item WHERE id = 8");

        put("item", 0, 1, "\"n\":2");
        assertThat(escapedIn(reconcileApply().expect(0))).isZero();
        target.execute("UPDATE item SET n = 3 WHERE id = 1");
        assertThat(reconcileApply().expect(3).out()).contains("several partitions");
        assertThat(target.rows("SELECT * FROM item")).containsExactlyInAnyOrder("1|3", "7|7");
    }

    @Test
    void aTopicWithoutItsStartMakesNoTableUntilItIsPublishedAgain() throws Exception {
        String topic = publish("partitions: 1, topic_properties: {cleanup.policy: delete}");
        deleteBefore(topic, 1);
        assertThat(failure()).contains("offset 0", "a new 'topic_prefix'");
        assertThat(Site.tables(target)).doesNotContain("item");

        prefix += "-2";
        project("");
        cdc("drain", "publish").expect(0);
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("1 2 3");
    }

    @Test
    void aTopicThatWasDeletedGetsAllRowsAgainAndStopsItsTarget() throws Exception {
        String topic = publish("");
        cdc("drain", "apply").expect(0);
        source.execute("DELETE FROM item WHERE id = 1");
        cdc("drain", "publish").expect(0);
        try (Admin admin = broker.admin()) {
            admin.deleteTopics(List.of(topic)).all().get();
            Await.until(
                    "the topic to go",
                    () -> !admin.listTopics()
                            .names()
                            .toCompletionStage()
                            .toCompletableFuture()
                            .join()
                            .contains(topic));
        }
        source.execute("INSERT INTO item VALUES (4, 1)");
        cdc("drain", "publish").expect(0);

        assertThat(failure()).contains("was deleted and created again");
        target.execute("DELETE FROM item");
        cdc("drain", "apply").expect(0);
        cdc("drain", "apply").expect(0);
        assertThat(ids()).isEqualTo("2 3 4");
    }

    private void begin(Map<String, String> settings) throws Exception {
        target.execute("CREATE TABLE item (id INT PRIMARY KEY, n INT)");
        topics(settings, "item");
        project("");
        put("item", 0, 1, "\"n\":1");
        put("item", 0, 2, "\"n\":1");
        cdc("drain", "apply").expect(0);
    }

    /** Returns the topic. */
    private String publish(String kafkaKeys) {
        source.execute(
                "CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 1), (2, 1), (3, 1)");
        project("", kafkaKeys);
        cdc("install", "publish").expect(0);
        cdc("drain", "publish").expect(0);
        return published();
    }

    /** Writes the row 9 again and again, since the cleaner leaves the newest segment alone. */
    private void compactUntil(Predicate<List<ConsumerRecord<String, String>>> isDone) throws Exception {
        long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
        do {
            assertThat(deadline - System.nanoTime())
                    .as("time left for the cleaner")
                    .isPositive();
            put("item", 0, 9, "\"n\":1");
            Await.pause(100);
        } while (!isDone.test(broker.records(topic("item"))));
    }

    private void configure(String name, String value) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, topic("item"));
        try (Admin admin = broker.admin()) {
            admin.incrementalAlterConfigs(Map.of(
                            topic, List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
        }
    }

    private static void deleteBefore(String topic, long offset) throws Exception {
        try (Admin admin = broker.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                    .all()
                    .get();
        }
    }

    private String failure() {
        Drover.Outcome outcome = cdc("drain", "apply").expect(1);
        return (outcome.out() + outcome.err()).replaceAll("\\s+", " ");
    }

    private String ids() {
        return String.join(" ", target.rows("SELECT id FROM item ORDER BY id"));
    }
}
