package io.drover.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Await;
import io.drover.testing.Proxy;
import io.drover.testing.TestServer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No edit of the route "apply" can lose a row. */
class RoutesTest extends EndToEnd {
    private static final String INSERT = "<to uri='table:insert'/>";
    private static final String SWALLOW =
            "<doTry>%s<doCatch><exception>java.lang.Exception</exception><setHeader name='caught'><constant>1</constant></setHeader></doCatch></doTry>";
    private static final String THROW =
            "<throwException exceptionType='java.lang.IllegalStateException' message='my hook'/>";
    private static final String IN_LAST_BATCH = "<filter><simple>${body.size} == 20</simple>%s</filter>";

    @BeforeEach
    void createSource() {
        open(TestServer.MARIADB);
        source.execute(
                "CREATE TABLE item (id int PRIMARY KEY, name varchar(9)) SELECT seq AS id, '旧' AS name FROM seq_1_to_120");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(
                        "<setHeader name='a'><constant>1</constant></setHeader>",
                        "neither wrote nor skipped 50 of 50 rows"),
                Arguments.of(IN_LAST_BATCH.formatted(INSERT), "neither wrote nor skipped"),
                Arguments.of(INSERT + INSERT, "sent a row to two table: endpoints"),
                Arguments.of("<stop/>", "neither wrote nor skipped"),
                Arguments.of(IN_LAST_BATCH.formatted("<stop/>") + INSERT, "neither wrote nor skipped 20 of 20"),
                Arguments.of(
                        INSERT + IN_LAST_BATCH.formatted("<rollback markRollbackOnly='true'/>"),
                        "asked for a rollback"),
                Arguments.of(THROW, "my hook"),
                Arguments.of(SWALLOW.formatted(THROW + INSERT), "neither wrote nor skipped"),
                Arguments.of(
                        "<onException><exception>java.lang.Exception</exception><handled><constant>true</constant></handled></onException>"
                                + THROW,
                        "neither wrote nor skipped"),
                Arguments.of("<setBody><constant>x</constant></setBody>" + INSERT, "replaced the body"),
                Arguments.of(INSERT + "<to uri='table:commit'/>", "came too late"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeFailsTheTableAndSaysWhy(String steps, String cause) {
        target.execute("CREATE TABLE item (id int, name varchar(9))", "INSERT INTO item VALUES (0, 'mine')");
        apply(steps);

        assertThat(copy("--replace").expect(1).out()).contains(cause);

        assertThat(Inspect.rows(target, "item")).containsExactly("0|mine");
        assertThat(Inspect.tables(target)).containsExactly("item");
    }

    @Test
    void aSwallowedFailureOfTheWriteIsNotTakenForSuccess() throws IOException {
        apply(SWALLOW.formatted(INSERT));
        Proxy proxy = closeLater(new Proxy(target));
        job(source.url(), proxy.url(), "");
        Proxy.Trap trap =
                proxy.trap(Proxy.Side.BEFORE, Proxy.nth(1, "(INSERT INTO|INTO TABLE) \\S*drover_\\p{XDigit}{12}"));
        var run = CompletableFuture.supplyAsync(this::runJob);
        Await.until("the first write", () -> trap.isSprung() || run.isDone());
        assertThat(trap.isSprung()).isTrue();
        proxy.cut();

        run.join().expect(0);

        assertThat(Inspect.rows(target, "item")).isEqualTo(Inspect.rows(source, "item"));
    }

    @Test
    void skippedRowsAreCounted() {
        apply("<choice><when><simple>${body.size} == 20</simple><to uri='table:skip'/></when><otherwise>" + INSERT
                + "</otherwise></choice>");

        assertThat(copy().expect(0).out()).contains("Rows that a script or a route skipped: 20.");

        assertThat(target.row("SELECT COUNT(*), MAX(id) FROM item")).isEqualTo("100|100");
    }

    @Test
    void aStockComponentSeesAListOfMaps() {
        target.execute("CREATE TABLE audit (id int, name varchar(9))");
        write("application.properties", """
                camel.beans.audit = #class:org.mariadb.jdbc.MariaDbDataSource
                camel.beans.audit.url = %s
                """.formatted(target.url()));
        apply(INSERT
                + "<to uri='sql:INSERT INTO audit VALUES (:#id, :#name)?batch=true&amp;dataSource=#audit'/><stop/>");

        copy().expect(0);

        assertThat(Inspect.rows(target, "audit")).isEqualTo(Inspect.rows(source, "item"));
        assertThat(Inspect.rows(target, "item")).isEqualTo(Inspect.rows(source, "item"));
    }

    @Test
    void aFailureInARouteLogsNoStackTrace() {
        apply(THROW);
        job("");

        assertThat(startJob().awaitEnd().expect(1).out())
                .containsOnlyOnce("my hook")
                .doesNotContain("\tat ");
    }

    @Test
    void aBadFileIsRefusedBeforeAnythingIsWritten() {
        apply("\n<too uri='table:insert'/>");
        assertThat(copy().expect(2).err()).hasLineCount(1).contains("mine.xml, line 2", "too");

        apply("\n\n<choice>");
        assertThat(drover("check").expect(2).err()).hasLineCount(1).contains("mine.xml, line 3", "choice");

        apply("<to uri='table:upsert'/>");
        assertThat(copy().expect(2).err()).hasLineCount(1).contains("no endpoint table://upsert", "insert");

        assertThat(target.rows("SHOW TABLES")).isEmpty();
    }

    private void apply(String steps) {
        write("routes/mine.xml", "<routes><route id='apply'><from uri='direct:apply'/>" + steps + "</route></routes>");
    }
}
