package io.drover.dialect.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.dialect.Sql;
import io.drover.model.Check;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Sequence;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.testing.ScratchDialect;
import io.drover.testing.TestServer;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresCatalogTest extends ScratchDialect {

    PostgresCatalogTest() {
        super(TestServer.POSTGRES);
    }

    @BeforeAll
    void createUserObjects() {
        scratch.execute(
                "CREATE TYPE mood AS ENUM ('sad', 'happy')",
                "CREATE DOMAIN code AS varchar(5) NOT NULL DEFAULT 'x' CHECK (VALUE <> '')",
                "CREATE FUNCTION mine() RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1'",
                "CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int DEFAULT -1                                          | -1
            bigint DEFAULT 5000000000                               | 5000000000
            numeric(5,2) DEFAULT 1.50                               | 1.50
            real DEFAULT 0::real                                    | 0.0
            varchar(9) DEFAULT 'it''s\\无'                          | it's\\无
            boolean DEFAULT false                                   | false
            bytea DEFAULT '\\x00ff'                                 | 0x00ff
            date DEFAULT '2020-01-02'                               | 2020-01-02
            timestamptz DEFAULT '2020-01-02 08:00+08'               | 2020-01-02 00:00:00+00:00
            jsonb DEFAULT '{}'                                      | {}
            int[] DEFAULT '{1}'                                     | {1}
            mood DEFAULT 'sad'                                      | sad
            code                                                    | x
            timestamp DEFAULT now()                                 | NOW
            timestamptz DEFAULT CURRENT_TIMESTAMP(3)                | NOW
            timestamp DEFAULT (now() AT TIME ZONE 'utc')            | UTC_NOW
            date DEFAULT 'now'::text::date                          | TODAY
            text DEFAULT gen_random_uuid()::text                    | RANDOM_UUID
            varchar(3) DEFAULT NULL                                 | none
            int GENERATED ALWAYS AS (1) STORED                      | none
            int DEFAULT mine()                                      | none
            numeric DEFAULT 1.5::int                                | Native[sql=(1.5)::integer]
            date DEFAULT 'infinity'                                 | Native[sql='infinity'::date]""")
    void defaultIsReadAndSurvivesACopy(String definition, String expected) throws SQLException {
        scratch.execute("DROP TABLE IF EXISTS d, d_twin", "CREATE TABLE d (v " + definition + ")");

        Table table = describe("d");

        assertThat(showDefault(table.column("v"))).isEqualTo(expected);
        assertThat(showDefault(createTwin(table, "d_twin").column("v"))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v IN ('a', 'b, ]')         | (v IN ('a', 'b, ]'))
            v NOT IN ('a', 'b')        | (v NOT IN ('a', 'b'))
            c IN ('Y', 'N')            | (c IN ('Y', 'N'))
            i IN (-1, 2)               | (i IN (-1, 2))
            n IN (1, 2.5)              | (n IN (1, 2.5))
            n > 0 AND n <> -1.5        | ((n > 0) AND (n <> -1.5))
            r BETWEEN -1 AND 0.5       | ((r >= -1) AND (r <= 0.5))
            length(v) > 0              | (length(v) > 0)
            "V v" <> '(v)::text'       | ("V v" <> '(v)::text')
            v LIKE 'a%'                | (v LIKE 'a%')
            day > '2020-01-01'         | (day > DATE '2020-01-01')
            v LIKE 'a\\%'              | (v ~~ 'a\\%'::text)
            r = 0.1::real              | (r = (0.1)::real)
            c::text = 'Y '             | ((c)::text = 'Y ')
            i / 2::numeric > 1         | (((i)::numeric / (2)::numeric) > 1)""")
    void checkLosesOnlyTheCastsThatTheServerInfersAgain(String written, String standard) throws SQLException {
        String columns = "v varchar(9), \"V v\" varchar(9), c char(1), i int, n numeric, r real, day date";
        scratch.execute(
                "DROP TABLE IF EXISTS k, k_twin",
                "CREATE TABLE k (" + columns + ", CONSTRAINT rule CHECK (" + written + "))",
                "CREATE TABLE k_twin (" + columns + ")");

        Check check = describe("k").checks().get(0);
        run(List.of(dialect.ddl().addCheck(name("k_twin"), check)));

        assertThat(check.condition()).isEqualTo(standard);
        assertThat(scratch.rows("SELECT DISTINCT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'rule'"))
                .hasSize(1);
    }

    @Test
    void columnsKeysAndCommentsAreDescribed() throws SQLException {
        scratch.execute(
                "CREATE SCHEMA other",
                "CREATE TABLE \"p'$$\" (gone int, b int, a code COLLATE \"C\", m mood, PRIMARY KEY (a, b))",
                "ALTER TABLE \"p'$$\" DROP gone",
                "CREATE INDEX by_b ON \"p'$$\" (b DESC, m)",
                "COMMENT ON TABLE \"p'$$\" IS '表'",
                "COMMENT ON COLUMN \"p'$$\".b IS 'bee'",
                "CREATE TABLE other.kid (x int, y text, CONSTRAINT up FOREIGN KEY (y, x) REFERENCES \"p'$$\""
                        + " ON DELETE CASCADE ON UPDATE SET NULL DEFERRABLE)");
        TableName kid = new TableName("other", "kid");
        ForeignKey key = new ForeignKey(
                "up",
                kid,
                List.of("y", "x"),
                name("p'$$"),
                List.of("a", "b"),
                ForeignKey.Action.CASCADE,
                ForeignKey.Action.SET_NULL,
                ForeignKey.Timing.DEFERRABLE);

        Table table = describe("p'$$");

        assertThat(table.columns())
                .extracting(c -> c.name() + " " + dialect.types().redeclare(c) + " "
                        + c.collation().name() + c.comment())
                .containsExactly("b integer bee", "a character varying(5) \"C\"", "m varchar(63) ");
        assertThat(table.comment()).isEqualTo("表");
        assertThat(table.indexes())
                .containsExactly(
                        Index.of("p'$$_pkey", Index.Role.PRIMARY, List.of("a", "b")),
                        new Index(
                                "by_b",
                                Index.Role.LOOKUP,
                                List.of(new Index.Part("b", true, 0), new Index.Part("m", false, 0))));
        assertThat(table.foreignKeys()).isEmpty();
        assertThat(database.describe(List.of(kid)).get(kid).foreignKeys()).containsExactly(key);
        assertThat(dialect.catalog().references(database::query, List.of(table.name())))
                .containsExactly(key);
        assertThat(dialect.catalog().schemas(database::query)).containsExactly("other", "public");
    }

    @Test
    void whatACopyLeavesBehindIsListed() throws SQLException {
        scratch.execute("""
                CREATE TABLE busy (id int DEFAULT mine() CONSTRAINT own CHECK (id > mine()), t text, c code,
                  m mood CONSTRAINT glad CHECK (m > 'sad'));
                ALTER TABLE busy ADD CONSTRAINT late CHECK (id > 0) NOT VALID, ENABLE ROW LEVEL SECURITY;
                CREATE INDEX some_rows ON busy (id) WHERE id > 0;
                CREATE INDEX lowered ON busy (lower(t));
                CREATE INDEX hashed ON busy USING hash (t);
                CREATE UNIQUE INDEX wide ON busy (id) INCLUDE (t);
                CREATE TRIGGER audit BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION pass();
                CREATE VIEW glance AS SELECT id, t FROM busy;
                GRANT SELECT (t) ON busy TO PUBLIC""");

        Table table = describe("busy");

        assertThat(table.extras())
                .containsExactlyInAnyOrder(
                        "default mine() of column id",
                        "check own",
                        "check glad",
                        "check late",
                        "checks of domain code on column c",
                        "row security",
                        "filtered index some_rows",
                        "expression index lowered",
                        "hash index hashed",
                        "included columns of index wide",
                        "trigger audit",
                        "view glance",
                        "grant to PUBLIC");
        assertThat(table.checks()).isEmpty();
        assertThat(table.indexes()).containsExactly(Index.of("wide", Index.Role.UNIQUE, List.of("id")));
        assertThat(dialect.catalog().others(database::query, "public"))
                .containsExactly("domain code", "function mine", "function pass", "type mood", "view glance");
    }

    @Test
    void defaultPrivilegesAreNoExtras() throws SQLException {
        scratch.execute(
                "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC",
                "CREATE TABLE granted (id serial PRIMARY KEY)",
                "ALTER DEFAULT PRIVILEGES REVOKE SELECT ON TABLES FROM PUBLIC; CREATE TABLE plain (id int)",
                "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC; GRANT INSERT ON plain TO PUBLIC");

        assertThat(describe("granted").extras()).isEmpty();
        assertThat(describe("plain").extras()).containsExactly("grant to PUBLIC");
        scratch.execute("ALTER DEFAULT PRIVILEGES REVOKE SELECT ON TABLES FROM PUBLIC");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE tuned OWNER TO pg_monitor",
                "ALTER TABLE tuned SET (fillfactor = 70)",
                "ALTER TABLE tuned SET (toast.autovacuum_enabled = off)",
                "ALTER TABLE tuned SET UNLOGGED",
                "ALTER TABLE tuned CLUSTER ON tuned_pkey",
                "ALTER TABLE tuned ALTER v SET STATISTICS 500",
                "ALTER TABLE tuned ALTER v SET STORAGE EXTERNAL",
                "ALTER TABLE tuned ALTER v SET (n_distinct = 5)",
                "ALTER TABLE tuned ALTER id SET GENERATED ALWAYS",
                "ALTER TABLE tuned ALTER n DROP DEFAULT",
                "ALTER INDEX tuned_pkey SET (fillfactor = 70)",
                "COMMENT ON INDEX tuned_pkey IS 'mine'",
                "COMMENT ON CONSTRAINT tuned_pkey ON tuned IS 'mine'",
                "REVOKE DELETE ON tuned FROM CURRENT_USER",
                "GRANT USAGE ON tuned_id_seq TO pg_monitor",
                "ALTER SEQUENCE tuned_id_seq CACHE 20",
                "ALTER SEQUENCE tuned_id_seq RENAME TO numbers",
                "ALTER SEQUENCE tuned_n_seq OWNED BY NONE",
                "CREATE SEQUENCE spare OWNED BY tuned.v",
                "CREATE TABLE sharer (id int DEFAULT nextval('tuned_id_seq'))",
                "CREATE VIEW latest AS SELECT last_value FROM tuned_n_seq"
            })
    void aSettingThatANewTableWouldLackIsNoticed(String setting) throws SQLException {
        Sql.Source session = Sql.on(scratch.connection());
        scratch.execute(
                "BEGIN",
                "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC",
                "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT USAGE ON SEQUENCES TO PUBLIC",
                "CREATE TABLE tuned (id int GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, n bigserial, v text)");
        try {
            assertThat(dialect.catalog().hasOwnSettings(session, name("tuned"))).isFalse();
            scratch.execute(setting);
            assertThat(dialect.catalog().hasOwnSettings(session, name("tuned"))).isTrue();
        } finally {
            scratch.execute("ROLLBACK");
        }
    }

    @Test
    void everyRowOfAHierarchyIsReadOnce() throws SQLException {
        scratch.execute("""
                CREATE TABLE split (id int) PARTITION BY RANGE (id);
                CREATE TABLE split_all PARTITION OF split DEFAULT;
                CREATE TABLE elder (id int);
                CREATE TABLE heir () INHERITS (elder);
                INSERT INTO split VALUES (1); INSERT INTO elder VALUES (2); INSERT INTO heir VALUES (3)""");

        assertThat(database.tables("public"))
                .contains(name("split"), name("elder"), name("heir"))
                .doesNotContain(name("split_all"));
        assertThat(read(database, describe("split"), "true")).containsExactly(row(1L));
        assertThat(read(database, describe("elder"), "true")).containsExactly(row(2L));
        assertThat(describe("split").size().bytes()).isPositive();
        run(List.of(dialect.ddl().deleteAll(name("split")), dialect.ddl().deleteAll(name("elder"))));
        assertThat(scratch.rows("SELECT id FROM elder UNION ALL SELECT id FROM split"))
                .containsExactly("3");
    }

    @Test
    void countersStandWhereTheirSequencesDo() throws SQLException {
        scratch.execute("""
                CREATE SEQUENCE free INCREMENT -5 START -10;
                CREATE TABLE counted (a serial, b bigint GENERATED ALWAYS AS IDENTITY, c numeric DEFAULT nextval('free'));
                INSERT INTO counted DEFAULT VALUES;
                ALTER TABLE counted ALTER b RESTART 500""");

        assertThat(describe("counted").columns())
                .extracting(Column::identity)
                .containsExactly(new Counter(2, 1), new Counter(500, 1), new Counter(-15, -5));
        assertThat(dialect.catalog().sequences(database::query, "public"))
                .containsExactly(new Sequence(name("free"), new Counter(-15, -5)));
    }
}
