package io.drover.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.Trigger;
import io.drover.dialect.Types;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import io.drover.model.Values;
import io.drover.testing.Captured;
import io.drover.testing.TestServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every engine's triggers, shadow tables and positions promise. Each engine has one database for all tests. */
@ParameterizedClass(name = "{0}")
@MethodSource("servers")
class CaptureContractTest {
    private static final String PLAIN = "\"id\" INTEGER NOT NULL PRIMARY KEY, \"note\" VARCHAR(10)";

    private static Site site;
    private static Database database;
    private static int tables;

    @Parameter
    private TestServer server;

    private String table;

    /** Every engine, or those that match a pattern such as {@code -Dservers='H2|POSTGRES'}. */
    static Stream<TestServer> servers() {
        return Stream.of(TestServer.values()).filter(it -> it.name().matches(System.getProperty("servers", ".*")));
    }

    @BeforeParameterizedClassInvocation
    static void open(TestServer server) {
        if (server.isAtHand()) {
            site = Site.source(server);
            database = Database.open("test", site.scratch().url(), null, null);
        }
    }

    @BeforeEach
    void nameATable() {
        assumeTrue(server.isAtHand(), () -> "No server for " + server);
        table = "t" + ++tables;
    }

    @AfterParameterizedClassInvocation
    static void close() {
        if (site != null) {
            database.close();
            site.close();
            site = null;
        }
    }

    @Test
    void eachRowOfAStatementIsLogged() throws SQLException {
        Captured captured = capture(PLAIN, false, "id");
        assertThat(captured.isBusy()).isFalse();
        execute("INSERT INTO @ VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        assertThat(captured.isBusy()).isTrue();
        assertThat(captured.take()).containsExactlyInAnyOrder("I|1", "I|2", "I|3");

        execute("UPDATE @ SET \"note\" = 'x' WHERE \"id\" < 3", "DELETE FROM @ WHERE \"id\" > 1");
        assertThat(captured.take()).containsExactlyInAnyOrder("U|1", "U|2", "D|2", "D|3");
        execute("DELETE FROM @ WHERE \"id\" = 99");
        assertThat(captured.isBusy()).isFalse();
        assertThat(captured.take()).isEmpty();
    }

    @Test
    void aChangedKeyLeavesTheOldAndTheNew() throws SQLException {
        Captured captured = capture(
                "\"a\" INTEGER NOT NULL, \"b\" VARCHAR(9) NOT NULL, PRIMARY KEY (\"a\", \"b\")", false, "a", "b");
        execute("INSERT INTO @ VALUES (1, 'k'), (2, 'k')");
        captured.take();

        execute("UPDATE @ SET \"a\" = \"a\" + 10");
        assertThat(captured.take()).containsExactlyInAnyOrder("D|1|k", "D|2|k", "I|11|k", "I|12|k");
        execute("UPDATE @ SET \"b\" = 'K' WHERE \"a\" = 11");
        assertThat(captured.take()).containsExactlyInAnyOrder("D|11|k", "I|11|K");
        execute("UPDATE @ SET \"b\" = 'k ' WHERE \"a\" = 12");
        assertThat(captured.take()).containsExactlyInAnyOrder("D|12|k", "I|12|k ");
    }

    @Test
    void aKeyMayBeNullAndRepeat() throws SQLException {
        Captured captured = capture("\"k\" VARCHAR(9), \"n\" INTEGER", false, "k");
        execute("INSERT INTO @ VALUES (NULL, 1), (NULL, 2)");
        assertThat(captured.take()).containsOnly("I|NULL");
        execute("UPDATE @ SET \"n\" = 3 WHERE \"n\" = 1");
        assertThat(captured.take()).containsExactly("U|NULL");
        execute("UPDATE @ SET \"k\" = 'a' WHERE \"n\" = 3");
        assertThat(captured.take()).containsExactlyInAnyOrder("D|NULL", "I|a");
        execute("UPDATE @ SET \"k\" = NULL WHERE \"n\" = 3");
        assertThat(captured.take()).containsExactlyInAnyOrder("D|a", "I|NULL");
    }

    @Test
    void aRollbackLeavesNothing() throws SQLException {
        Captured captured = capture(PLAIN, false, "id");
        site.thenRollBack(() -> execute("INSERT INTO @ VALUES (1, 'a')"));
        execute("INSERT INTO @ VALUES (2, 'b')");
        assertThat(captured.take()).containsExactly("I|2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOpenTransactionHoldsNothingBackAndIsNotLost(boolean images) throws SQLException {
        Captured captured = capture(PLAIN, images, "id");
        try (Connection late = site.scratch().connect();
                Statement statement = late.createStatement()) {
            late.setAutoCommit(false);
            statement.executeUpdate("INSERT INTO " + site.scratch().quote(table) + " VALUES (1, 'late')");
            execute("INSERT INTO @ VALUES (2, 'b')");
            assertThat(captured.isBusy()).isTrue();
            assertThat(captured.take()).containsExactly("I|2");
            assertThat(captured.purge(10)).isEqualTo(1);
            execute("INSERT INTO @ VALUES (3, 'c')");
            assertThat(captured.take()).containsExactly("I|3");
            late.commit();
        }
        assertThat(captured.purge(10)).isEqualTo(1);
        assertThat(captured.isBusy()).isTrue();
        assertThat(captured.take()).containsExactly("I|1");
        assertThat(captured.isBusy()).isFalse();
    }

    @Test
    void aBacklogIsTakenInStepsAndByEachConsumer() throws SQLException {
        Captured captured = capture(PLAIN, false, "id");
        String beginning = captured.position();
        for (int start = 0; start < 9_000; start += 1_000) {
            execute(IntStream.range(start, start + 1_000)
                    .mapToObj(id -> "(" + id + ", NULL)")
                    .collect(Collectors.joining(", ", "INSERT INTO @ VALUES ", "")));
        }
        List<String> taken = new ArrayList<>(captured.take(4_000, List.of()));
        assertThat(taken.size()).isBetween(1_000, 5_000);
        assertThat(captured.isComplete()).isFalse();
        for (int step = 0; step < 9 && !captured.isComplete(); step++) {
            taken.addAll(captured.take(4_000, List.of()));
        }
        assertThat(captured.isComplete()).isTrue();
        assertThat(taken).hasSize(9_000).doesNotHaveDuplicates();

        captured.moveTo(beginning);
        assertThat(captured.take()).hasSize(9_000);
    }

    @Test
    void aKeyOfEachComparableTypeReadsBackEqual() throws SQLException {
        List<String> compared = new ArrayList<>();
        for (Specimen specimen : Specimen.on(server)) {
            table = "key_" + specimen.name();
            execute("CREATE TABLE @ (\"k\" " + specimen.declaration(server) + " NULL)");
            Column column = describe().column("k");
            if (database.dialect().capture().isComparable(column)) {
                Captured captured = new Captured(database, table, false, "k");
                for (Object edge : specimen.edges()) {
                    site.insert(table, List.of(edge));
                }
                assertThat(shown(column, captured.takeValues(1_000, List.of("k"))))
                        .as(specimen.name())
                        .containsExactlyInAnyOrderElementsOf(stored(captured, column));
                compared.add(specimen.name());
            }
        }
        assertThat(compared).contains("int64", "mixed", "short_text", "fixed_text", "micros");
    }

    @Test
    void imagesHoldEachStepInOrder() throws SQLException {
        Captured captured = capture(PLAIN, true, "id");
        long shape = captured.shadow().shape();
        execute(
                "INSERT INTO @ VALUES (1, 'a')",
                "UPDATE @ SET \"note\" = 'b'",
                "UPDATE @ SET \"id\" = 2",
                "DELETE FROM @");
        String before = Shadow.beforeName(database.syntax(), describe().column("note"));

        assertThat(captured.take(100, List.of("note", before, own(Shadow.SHAPE))))
                .containsExactly(
                        "I|1|a|NULL|" + shape,
                        "U|1|b|a|" + shape,
                        server == TestServer.H2 || server == TestServer.ORACLE
                                ? "D|1|NULL|NULL|0"
                                : "D|1|b|NULL|" + shape,
                        "I|2|b|NULL|" + shape,
                        "D|2|b|NULL|" + shape);
    }

    @Test
    void aWidenedKeyIsLoggedWhole() throws SQLException {
        Captured captured = capture("\"a\" INTEGER, \"b\" VARCHAR(2)", false, "a", "b");
        execute("INSERT INTO @ VALUES (1, 'k')", "UPDATE @ SET \"b\" = 'l'", "DELETE FROM @");
        captured.take();
        alter("a", ValueType.integer(64));
        alter("b", ValueType.text(20));

        execute("INSERT INTO @ VALUES (5000000000, 'much longer')", "UPDATE @ SET \"b\" = 'longer'", "DELETE FROM @");
        assertThat(captured.take())
                .containsExactlyInAnyOrder(
                        "I|5000000000|much longer",
                        "D|5000000000|much longer",
                        "I|5000000000|longer",
                        "D|5000000000|longer");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writesOutliveChangesToOtherColumns(boolean images) throws SQLException {
        Captured captured = capture("\"n\" INTEGER, " + PLAIN, images, "id");
        execute("INSERT INTO @ VALUES (0, 1, 'a')", "UPDATE @ SET \"n\" = 1");
        alter("note", ValueType.text(30));
        alter("n", ValueType.integer(64));
        execute("UPDATE @ SET \"note\" = 'longer than it could be', \"n\" = 5000000000");
        assertThat(captured.take()).containsExactlyInAnyOrder("I|1", "U|1", "U|1");

        execute("ALTER TABLE @ ADD \"extra\" INTEGER", "INSERT INTO @ VALUES (0, 2, 'b', 7)");
        dropColumn(captured, "n");
        execute("INSERT INTO @ VALUES (3, 'c', 8)");
        execute("UPDATE @ SET \"note\" = 'd' WHERE \"id\" = 2", "DELETE FROM @ WHERE \"id\" = 1");
        assertThat(captured.take()).containsExactlyInAnyOrder("I|2", "I|3", "U|2", "D|1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteThatCannotBeLoggedPassesAndLeavesAGap(boolean images) throws SQLException {
        Captured captured = capture(PLAIN, images, "id");
        execute("INSERT INTO @ VALUES (1, 'a')");
        assertThat(captured.gaps()).isEmpty();
        run(database.dialect()
                .ddl()
                .rename(List.of(new Ddl.Rename(
                        captured.shadow().name(), captured.shadow().name().withName(table + "_away")))));

        execute("INSERT INTO @ VALUES (2, 'b')", "UPDATE @ SET \"id\" = 3 WHERE \"id\" = 2");
        execute("DELETE FROM @ WHERE \"id\" = 1");
        assertThat(captured.gaps()).hasSize(3);
        run(database.dialect().capture().dropShadow(captured.gapTable()));
        // SQL Server's triggers cannot tell two missing tables from two that the writer may not see.
        if (server != TestServer.SQLSERVER) {
            execute("UPDATE @ SET \"note\" = 'c'");
        }
        assertThat(site.rows(sql("SELECT \"id\" FROM @"))).containsExactly("3");
    }

    @Test
    void anImageThatLacksAColumnIsAMereKey() throws SQLException {
        Captured captured = capture(PLAIN, true, "id");
        dropColumn(captured, "note");
        execute("INSERT INTO @ VALUES (1)");
        assertThat(captured.take(100, List.of(own(Shadow.SHAPE)))).containsExactly("I|1|0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void namesStayText(boolean images) throws SQLException {
        table = "订单 it's-$$ :shadow %s" + (images ? "?" : "");
        String odd = "a'b $$ :table ?";
        Captured captured = capture(
                "\"operation\" INTEGER, " + site.quote(odd) + " INTEGER, \"select\" INTEGER", images, "operation", odd);
        execute("INSERT INTO @ VALUES (1, 2, 3)", "UPDATE @ SET \"select\" = 4", "DELETE FROM @");
        assertThat(captured.take()).containsExactlyInAnyOrder("I|1|2", "U|1|2", "D|1|2");
        captured.uninstall();
        assertThat(captured.triggers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void generatedIdsAndRowCountsAreUnchanged(boolean images) throws SQLException {
        Column id = database.dialect().types().column("id", ValueType.integer(32));
        Column note = database.dialect().types().column("note", ValueType.text(9));
        TableName name = new TableName(database.facts().schema(), table);
        Index key = new Index(table + "_key", Index.Role.PRIMARY, List.of(new Index.Part("id", false, 0)));
        run(database.dialect()
                .ddl()
                .createTable(Table.of(
                        name, List.of(id.withNullable(false).withIdentity(new Counter(1, 1)), note), List.of(key))));
        // These put the table's counter ahead of any that the shadow table has.
        execute("INSERT INTO @ (\"note\") VALUES ('a'), ('b')");
        Captured captured = new Captured(database, table, images, "id");

        try (Statement statement = site.scratch().connection().createStatement()) {
            String insert = sql("INSERT INTO @ (\"note\") VALUES ('c')");
            assertThat(statement.executeUpdate(insert, new String[] {"id"})).isEqualTo(1);
            String stored = "SELECT \"id\" FROM @ WHERE \"note\" = 'c'";
            try (ResultSet keys = statement.getGeneratedKeys()) {
                assertThat(keys.next()).isTrue();
                assertThat(keys.getString(1)).isEqualTo(site.row(sql(stored)));
            }
            lastId().ifPresent(query -> assertThat(site.row(query)).isEqualTo(site.row(sql(stored))));
            assertThat(statement.executeUpdate(sql("UPDATE @ SET \"note\" = 'x'")))
                    .isEqualTo(3);
            assertThat(statement.executeUpdate(sql("DELETE FROM @"))).isEqualTo(3);
        }
        assertThat(captured.take()).hasSize(7);
    }

    private Optional<String> lastId() {
        return switch (server) {
            case POSTGRES -> Optional.of("SELECT lastval()");
            case MARIADB, MARIADB_AS_MYSQL, MYSQL -> Optional.of("SELECT LAST_INSERT_ID()");
            // Babelfish takes a sequence's number for an identity.
            case SQLSERVER -> Optional.of(site.isBabelfish() ? "SELECT SCOPE_IDENTITY()" : "SELECT @@IDENTITY");
            case ORACLE, H2 -> Optional.empty();
        };
    }

    @Test
    void theCatalogShowsTheTriggersUntilTheyAreDropped() throws SQLException {
        Captured captured = capture(PLAIN, false, "id");
        List<Trigger> installed = captured.triggers();
        if (server == TestServer.SQLSERVER) {
            // A table that has never had a row looks truncated there.
            execute("INSERT INTO @ VALUES (0, 'first')");
        }
        String generation = captured.generation();
        execute("INSERT INTO @ VALUES (1, 'a')");

        assertThat(captured.generation()).isEqualTo(generation);
        assertThat(captured.triggers()).isEqualTo(installed).allSatisfy(trigger -> {
            assertThat(trigger.enabled()).isTrue();
            assertThat(Capture.isOwn(trigger.name())).isTrue();
            assertThat(trigger.body()).contains(captured.gapTable().name());
        });
        assertThat(installed)
                .filteredOn(trigger -> !trigger.name().contains("_truncate_"))
                .allMatch(trigger ->
                        trigger.body().contains(captured.shadow().name().name()));
        assertThat(installed.stream().map(Trigger::name))
                .containsExactlyInAnyOrderElementsOf(captured.designs().stream()
                        .filter(design -> !design.table().equals(captured.gapTable()))
                        .map(Trigger.Design::name)
                        .toList());
        run(installed.get(0).drop());
        assertThat(captured.triggers()).hasSize(installed.size() - 1).doesNotContain(installed.get(0));
    }

    @Test
    void theCatalogShowsADisabledTrigger() throws SQLException {
        assumeFalse(server.isMySqlFamily() || server == TestServer.H2, "The engine cannot disable a trigger");
        Captured captured = capture(PLAIN, false, "id");
        String name = captured.triggers().get(0).name();
        execute(
                server == TestServer.ORACLE
                        ? "ALTER TRIGGER " + site.quote(name) + " DISABLE"
                        : "ALTER TABLE @ DISABLE TRIGGER " + site.quote(name));

        assertThat(captured.triggers().stream().filter(it -> !it.enabled()).map(Trigger::name))
                .containsExactly(name);
    }

    @Test
    void aPurgeIsBoundedAndSparesWhatWasNotTaken() throws SQLException {
        Captured captured = capture(PLAIN, false, "id");
        execute("INSERT INTO @ VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        assertThat(captured.purge(2)).isZero();
        captured.take();
        execute("INSERT INTO @ VALUES (4, 'd')");

        assertThat(List.of(captured.purge(2), captured.purge(2), captured.purge(2)))
                .containsExactly(2, 1, 0);
        assertThat(captured.take()).containsExactly("I|4");
    }

    @Test
    void rowsCanBeCopiedIntoAShadowTable() throws SQLException {
        Captured captured = capture(PLAIN, true, "id");
        execute("INSERT INTO " + site.quote(captured.shadow().name().name()) + " (\"id\", "
                + site.quote(own(Shadow.OPERATION)) + ") VALUES (7, 'U')");
        assertThat(captured.take(100, List.of(own(Shadow.SHAPE)))).containsExactly("U|7|0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void droppingLeavesNothing(boolean images) throws SQLException {
        execute("CREATE TABLE @ (" + PLAIN + ")");
        List<String> before = objects();
        Captured captured = new Captured(database, table, images, "id");
        assertThat(objects()).hasSizeGreaterThan(before.size());
        captured.uninstall();

        assertThat(objects()).containsExactlyInAnyOrderElementsOf(before);
        execute("INSERT INTO @ VALUES (1, 'a')");
    }

    private List<String> objects() {
        List<String> found = new ArrayList<>(site.allTables());
        List<String> queries = switch (server) {
            case POSTGRES -> List.of("tgname FROM pg_trigger", "proname FROM pg_proc WHERE oid >= 16384");
            case SQLSERVER -> List.of("name FROM sys.objects WHERE type IN ('TR', 'SO', 'P', 'FN')");
            case ORACLE -> List.of("object_name FROM user_objects WHERE generated = 'N'");
            case H2 ->
                List.of(
                        "trigger_name FROM information_schema.triggers",
                        "constant_name FROM information_schema.constants");
            case MARIADB, MARIADB_AS_MYSQL, MYSQL ->
                List.of("trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()");
        };
        queries.forEach(query -> found.addAll(site.rows("SELECT " + query)));
        return found;
    }

    @Test
    void aColumnIsAddedOrWidenedAndKeepsAllElse() throws SQLException {
        execute(
                "CREATE TABLE @ (\"id\" INTEGER NOT NULL PRIMARY KEY, \"note\" VARCHAR(2) DEFAULT 'd' NOT NULL)",
                "CREATE INDEX " + site.quote(table + "_note") + " ON @ (\"note\")",
                "INSERT INTO @ VALUES (1, 'a')");
        Ddl ddl = database.dialect().ddl();
        run(List.of(
                ddl.addColumn(describe().name(), database.dialect().types().column("more", ValueType.integer(32)))));
        alter("note", ValueType.text(20));
        assertThat(site.refuses(sql("UPDATE @ SET \"note\" = NULL"))).isTrue();
        assumeFalse(site.isBabelfish(), "Babelfish cannot drop NOT NULL");
        Column note = describe().column("note");
        run(ddl.alterColumn(describe(), note, note.withNullable(true)));

        execute("INSERT INTO @ (\"id\") VALUES (2)", "INSERT INTO @ VALUES (3, 'much longer', 7), (4, NULL, 8)");
        assertThat(site.rows(sql("SELECT * FROM @")))
                .containsExactlyInAnyOrder("1|a|NULL", "2|d|NULL", "3|much longer|7", "4|NULL|8");
        assertThat(site.indexes(table)).containsExactlyInAnyOrder("unique(id)", "index(note)");
    }

    @Test
    void alteringAColumnFailsRatherThanCutAValue() {
        execute("CREATE TABLE @ (" + PLAIN + ")", "INSERT INTO @ VALUES (1, 'ten chars.')");
        assertThatThrownBy(() -> alter("note", ValueType.text(2))).isInstanceOf(SQLException.class);
        assertThat(site.row(sql("SELECT * FROM @"))).isEqualTo("1|ten chars.");
    }

    private Captured capture(String columns, boolean images, String... key) throws SQLException {
        execute("CREATE TABLE @ (" + columns + ")");
        return new Captured(database, table, images, key);
    }

    /** Babelfish drops a table's triggers with any of its columns, so there they are made again as they were. */
    private void dropColumn(Captured captured, String column) throws SQLException {
        assumeFalse(server == TestServer.ORACLE && captured.shadow().images(), "The trigger no longer compiles");
        execute("ALTER TABLE @ DROP COLUMN " + site.quote(column));
        if (site.isBabelfish()) {
            run(captured.designs().stream()
                    .flatMap(design -> design.create().stream())
                    .toList());
        }
    }

    private void alter(String column, ValueType type) throws SQLException {
        Table present = describe();
        Column narrow = present.column(column);
        Types types = database.dialect().types();
        // The length changes, and a national text type stays what it was.
        String declaration = type.kind() == Kind.TEXT
                ? narrow.declaration().replaceFirst("\\d+(?=[^(]*\\))", String.valueOf(type.size()))
                : types.declare(type);
        run(database.dialect().ddl().alterColumn(present, narrow, types.retype(narrow, declaration)));
    }

    private List<String> stored(Captured captured, Column column) throws SQLException {
        return shown(
                column,
                captured.read(List.of(column), database.syntax().from(describe().name())));
    }

    /** Values with their classes. Neither the padding of a fixed length nor that of a scale counts. */
    private static List<String> shown(Column column, List<Object[]> rows) {
        boolean padded = column.type().fixed() && column.kind() == Kind.TEXT;
        return rows.stream()
                .map(row -> row[0] instanceof BigDecimal number ? number.stripTrailingZeros() : row[0])
                .map(value -> value.getClass().getSimpleName() + " " + Values.format(value))
                .map(text -> padded ? text.stripTrailing() : text)
                .toList();
    }

    private Table describe() throws SQLException {
        TableName name = new TableName(database.facts().schema(), table);
        return database.describe(List.of(name)).get(name);
    }

    private static String own(String column) {
        return database.syntax().fold(column);
    }

    private static void run(List<String> statements) throws SQLException {
        database.run(session -> Sql.execute(session, statements));
    }

    private void execute(String... statements) {
        site.execute(Stream.of(statements).map(this::sql).toArray(String[]::new));
    }

    /** An at sign stands for this test's table. */
    private String sql(String statement) {
        return statement.replace("@", site.quote(table));
    }
}
