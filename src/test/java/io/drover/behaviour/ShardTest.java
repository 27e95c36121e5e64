package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Child;
import io.drover.testing.Drover;
import io.drover.testing.JsonNode;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several processes share one copy. */
class ShardTest extends EndToEnd {
    private static final List<String> TABLES = List.of("customer", "note", "sale");

    /** A table of ten ranges, its parent, and one without a key. */
    private void prepare(TestServer server) {
        open(server);
        source.execute(
                "CREATE TABLE customer (id int PRIMARY KEY, v int) SELECT seq AS id, 1 AS v FROM seq_1_to_10",
                "CREATE TABLE sale (id int PRIMARY KEY, customer_id int, v int, FOREIGN KEY (customer_id) REFERENCES customer (id))",
                "INSERT INTO sale SELECT seq, 1 + seq % 10, 1 FROM seq_1_to_2990",
                "CREATE TABLE note (v int) SELECT seq % 7 AS v FROM seq_1_to_250");
    }

    @Test
    void threeShardsCopyOneDatabaseThoughOneIsKilledAndRestarted() throws IOException {
        prepare(TestServer.POSTGRES);
        copy().expect(0);
        source.execute("UPDATE customer SET v = 2", "UPDATE sale SET v = 2", "UPDATE note SET v = v + 10");
        Proxy proxy = closeLater(new Proxy(target));
        Proxy.Trap trap = proxy.trap(Proxy.Side.BEFORE, Moments.checkpoint(8));
        Child doomed = closeLater(new Child(
                dir,
                inFolder("copy", "--from", source.url(), "--to", proxy.url(), "--shard", "1/3", "--workers", "1")));
        doomed.await(trap::isSprung);

        List<CompletableFuture<Drover.Outcome>> others = Stream.of("2/3", "0/3")
                .map(shard ->
                        CompletableFuture.supplyAsync(() -> copy("--shard", shard), task -> new Thread(task).start()))
                .toList();
        Await.until(
                "ranges of another shard",
                () -> !target.row("SELECT MAX(epoch) FROM drover_table").equals("2"));
        doomed.close();
        proxy.cut();

        others.forEach(other -> assertThat(other.join().expect(0).out()).contains("Nothing is published until"));
        assertThat(target.rows("SELECT v FROM sale UNION SELECT v FROM customer"))
                .containsExactly("1");

        copy("--shard", "1/3").expect(0);

        assertExact();
        assertThat(Inspect.foreignKeys(target, "sale")).hasSize(1);
        assertThat(target.rows("SELECT content_load FROM drover_table WHERE target_name <> 'note'"))
                .containsExactly("2", "2");
    }

    @OnBothTargets
    void shardsThatRunInTurnEachLoadTheirPartAndARoundIsPublishedOnce(TestServer server) {
        prepare(server);
        for (String shard : List.of("2/3", "0/3")) {
            JsonNode tables = copy("--shard", shard, "--json").expect(0).json().get("jobs", 0, "tables");
            assertThat(tables.where("source", "sale").get("written").number()).isBetween(890L, 1200L);
            assertThat(Inspect.tables(target)).doesNotContainAnyElementsOf(TABLES);
        }
        // A shard's rows are not read again by the one that publishes.
        source.execute("UPDATE sale SET v = 2");
        copy("--shard", "1/3").expect(0);
        assertThat(Long.parseLong(target.row("SELECT COUNT(*) FROM sale WHERE v = 2")))
                .isBetween(890L, 1200L);
        assertThat(target.rows("SELECT content_load FROM drover_table")).containsExactly("1", "1", "1");

        assertThat(copy("--shard", "0/3").expect(0).out()).contains("give all shards a new --round");
        assertThat(target.rows("SELECT load_number FROM drover_table")).containsExactly("1", "1", "1");

        copy("--shard", "0/1", "--round", "second").expect(0);
        assertExact();
    }

    @Test
    void aTableThatChangesBetweenShardsIsCompletedByTheLast() {
        prepare(TestServer.POSTGRES);
        copy("--shard", "0/2").expect(0);
        source.execute("ALTER TABLE sale ADD extra int DEFAULT 5");

        copy("--shard", "1/2").expect(0);

        assertExact();
    }

    @Test
    void aPlainCopyFinishesWhatShardsLeft() {
        prepare(TestServer.POSTGRES);
        copy("--shard", "0/2").expect(0);

        assertThat(copy().expect(0).out()).contains("Rows that an earlier run had copied");

        assertExact();
    }

    @Test
    void shardsDoNotReplaceAUsersRows() {
        prepare(TestServer.POSTGRES);
        target.execute("CREATE TABLE note (v int)", "INSERT INTO note VALUES (99)");

        for (String shard : List.of("0/2", "1/2")) {
            Drover.Outcome outcome = copy("--shard", shard).expect(1);
            assertThat(outcome.out() + outcome.err()).contains("pass --replace");
        }

        assertThat(Inspect.rows(target, "note")).containsExactly("99");
        assertThat(Inspect.rows(target, "sale")).isEqualTo(Inspect.rows(source, "sale"));
    }

    @Test
    void thePublisherCountsTheRejectsOfAllShards() {
        prepare(TestServer.POSTGRES);
        target.execute("CREATE TABLE sale (id int PRIMARY KEY CHECK (id % 300 <> 1), customer_id int, v int)");
        copy("--tables", "sale", "--shard", "1/2").expect(3);
        assertThat(Inspect.rows(target, "sale")).isEmpty();

        JsonNode last =
                copy("--tables", "sale", "--shard", "0/2", "--json").expect(3).json();

        assertThat(last.get("jobs", 0, "tables", 0, "rejected").number()).isEqualTo(10);
        assertThat(target.row("SELECT COUNT(*) FROM drover_reject")).isEqualTo("10");
        assertThat(target.row("SELECT COUNT(*) FROM sale")).isEqualTo("2980");
    }

    @ParameterizedTest
    @ValueSource(strings = {"3/3", "0/0", "1", "a/b", "$(JOB_COMPLETION_INDEX)/3"})
    void aBadShardIsExplained(String shard) {
        assertThat(drover("copy", "--from", "a", "--to", "b", "--shard", shard)
                        .expect(2)
                        .err())
                .contains(shard, "from 0 to n - 1");
    }

    private void assertExact() {
        assertThat(Inspect.tables(target)).containsExactlyElementsOf(TABLES);
        TABLES.forEach(
                table -> assertThat(Inspect.rows(target, table)).as(table).isEqualTo(Inspect.rows(source, table)));
    }
}
