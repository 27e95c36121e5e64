package io.drover.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.dialect.Catalog;
import io.drover.dialect.Ddl;
import io.drover.dialect.Server.Fault;
import io.drover.dialect.Sql;
import io.drover.dialect.mysql.Fixture.Route;
import io.drover.model.Check;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.DefaultValue;
import io.drover.model.DefaultValue.Constant;
import io.drover.model.DefaultValue.Generated;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Sequence;
import io.drover.model.Special;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.Utf8;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MySqlCatalogTest {

    @ParameterizedTest
    @EnumSource(names = {"BULK", "LOAD_DATA"})
    void defaultsSurviveACopyOfTheDefinition(Route route) throws SQLException {
        try (Fixture db = new Fixture(route)) {
            Sql.execute(db.session, "SET time_zone = '+08:00'");
            db.scratch.execute("""
                    CREATE TABLE a (
                      quoted varchar(20) DEFAULT 'it''s \\\\ \\n', emoji varchar(3) NOT NULL DEFAULT '😀',
                      word varchar(5) DEFAULT 'NULL', long_text text DEFAULT 'x''y\\\\z', doc json DEFAULT '{}',
                      long_emoji text DEFAULT '😀',
                      bytes binary(3) NOT NULL DEFAULT 0xff0041, long_bytes blob DEFAULT 0xff00,
                      bits bit(5) DEFAULT b'101', flag bit DEFAULT 1, single float NOT NULL DEFAULT 1.2345678,
                      wide double DEFAULT -1e-300, filled int(5) zerofill DEFAULT 7, y year DEFAULT 0,
                      choice enum('a''b', 'c') DEFAULT 'a''b', zero datetime NOT NULL DEFAULT '0000-00-00 00:00:00',
                      zero_stamp timestamp NOT NULL DEFAULT 0, stamp timestamp(1) NOT NULL DEFAULT '2020-01-01 00:00:00.5',
                      span time DEFAULT '-838:00:00', day date DEFAULT '2020-02-03', absent int,
                      joined varchar(9) DEFAULT (CONCAT('a''', '\\\\')))""");
            Table source = db.describe("a");
            assertThat(source.column("emoji").defaultValue()).isEqualTo(new Constant(Utf8.of("😀")));
            assertThat(source.column("long_text").defaultValue()).isEqualTo(new Constant(Utf8.of("x'y\\z")));
            assertThat(source.column("zero").defaultValue())
                    .isEqualTo(new Constant(Special.ofEngine("0000-00-00 00:00:00", "a zero date")));
            assertThat(source.column("stamp").defaultValue())
                    .isEqualTo(new Constant(OffsetDateTime.parse("2020-01-01T00:00:00.5Z")));
            assertThat(source.column("absent").defaultValue()).isNull();
            assertThat(source.columns())
                    .filteredOn(column -> column.defaultValue() instanceof DefaultValue.Native)
                    .extracting(Column::name)
                    .containsExactly("joined");

            Sql.execute(db.session, db.dialect.ddl().createTable(source.withName(db.name("b"))));
            db.scratch.execute("INSERT INTO a () VALUES ()", "INSERT INTO b () VALUES ()");
            for (String column : source.columnNames()) {
                assertThat(db.scratch.row(
                                "SELECT a.`%1$s` <=> b.`%1$s` AND BINARY a.`%1$s` <=> BINARY b.`%1$s` FROM a, b"
                                        .formatted(column)))
                        .as(column)
                        .isEqualTo("1");
            }
        }
    }

    @Test
    void everyGeneratedDefaultIsAcceptedAndReadBack() throws SQLException {
        try (Fixture db = new Fixture(Route.BULK)) {
            List<Column> columns = List.of(
                    db.column("now", ValueType.temporal(Kind.TIMESTAMP, 7)).withDefault(Generated.NOW),
                    db.column("utc", ValueType.temporal(Kind.INSTANT, 3)).withDefault(Generated.UTC_NOW),
                    db.column("clock", ValueType.temporal(Kind.TIME, 2)).withDefault(Generated.NOW),
                    db.column("today", ValueType.of(Kind.DATE)).withDefault(Generated.TODAY),
                    db.column("id", ValueType.of(Kind.UUID)).withDefault(Generated.RANDOM_UUID));
            db.create(Table.of(db.name("t"), columns, List.of()));
            assertThat(db.describe("t").columns().stream().map(Column::defaultValue))
                    .isEqualTo(columns.stream().map(Column::defaultValue).toList());
            assertThat(db.describe("t").extras()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"BULK", "LOAD_DATA"})
    void aTableIsDescribedWithAllThatHangsOnIt(Route route) throws SQLException {
        try (Fixture db = new Fixture(route)) {
            db.scratch.execute(
                    "CREATE SEQUENCE s START WITH 50 INCREMENT BY 5",
                    "CREATE TABLE `父-表` (a int, b int, PRIMARY KEY (b, a))",
                    """
                    CREATE TABLE t (
                      id bigint unsigned AUTO_INCREMENT PRIMARY KEY COMMENT '编号', a int, b int, doc json, body text,
                      twice int AS (a * 2) VIRTUAL, ticket int DEFAULT NEXT VALUE FOR s,
                      seen timestamp NULL ON UPDATE CURRENT_TIMESTAMP,
                      KEY by_body (body(9), a DESC), UNIQUE KEY one_body (body), FULLTEXT KEY words (body),
                      CONSTRAINT up FOREIGN KEY (b, a) REFERENCES `父-表` (b, a) ON DELETE CASCADE,
                      CONSTRAINT plain CHECK (body <> _latin1'e' AND body <> 'it''s 😀?'), CONSTRAINT slash CHECK (body <> '\\\\')
                    ) AUTO_INCREMENT = 77 COMMENT 'about'""",
                    "CREATE TABLE T (other int) ENGINE = MyISAM PARTITION BY HASH (other)",
                    "CREATE TRIGGER audit BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1",
                    "CREATE VIEW v AS SELECT 1");
            Catalog catalog = db.dialect.catalog();
            Sql.Source source = Sql.on(db.session);
            Table table = db.describe("t");

            assertThat(table.comment()).isEqualTo("about");
            assertThat(table.column("id").comment()).isEqualTo("编号");
            assertThat(table.column("id").identity()).isEqualTo(new Counter(77, 1));
            assertThat(table.column("ticket").identity())
                    .extracting(Counter::next, Counter::increment)
                    .containsExactly(50L, 5L);
            assertThat(table.column("doc").kind()).isEqualTo(Kind.JSON);
            assertThat(table.columns())
                    .filteredOn(Column::computed)
                    .extracting(Column::name)
                    .containsExactly("twice");
            assertThat(table.indexes())
                    .containsExactly(
                            Index.of("PRIMARY", Index.Role.PRIMARY, List.of("id")),
                            new Index(
                                    "by_body",
                                    Index.Role.LOOKUP,
                                    List.of(new Index.Part("body", false, 9), new Index.Part("a", true, 0))),
                            Index.of("one_body", Index.Role.UNIQUE_BY_DIGEST, List.of("body")),
                            Index.of("up", Index.Role.LOOKUP, List.of("b", "a")));
            assertThat(table.checks())
                    .containsExactly(
                            new Check("plain", "`body` <> 'e' and `body` <> 'it''s 😀?'"),
                            new Check("slash", "`body` <> '\\\\' /* escaped */"));
            assertThat(table.extras())
                    .containsExactly(
                            "trigger audit",
                            "full-text index words",
                            "DEFAULT nextval(`" + db.scratch.name() + "`.`s`) of ticket",
                            "ON UPDATE CURRENT_TIMESTAMP of seen");
            assertThat(db.describe("T").extras()).containsExactly("partitioning, storage engine MyISAM");
            ForeignKey up = new ForeignKey(
                    "up",
                    db.name("t"),
                    List.of("b", "a"),
                    db.name("父-表"),
                    List.of("b", "a"),
                    ForeignKey.Action.CASCADE,
                    ForeignKey.Action.NO_ACTION,
                    ForeignKey.Timing.IMMEDIATE);
            assertThat(table.foreignKeys()).containsExactly(up);
            assertThat(catalog.references(source, List.of(db.name("父-表"), db.name("t"))))
                    .containsExactly(up);
            assertThat(catalog.schemas(source)).containsExactly(db.scratch.name());
            assertThat(catalog.names(source, db.scratch.name()))
                    .extracting(TableName::name)
                    .containsExactly("T", "t", "父-表");
            assertThat(catalog.others(source, db.scratch.name())).containsExactly("view v");
            assertThat(catalog.sequences(source, db.scratch.name()))
                    .containsExactly(new Sequence(db.name("s"), new Counter(50, 5)));
            assertThat(catalog.describe(source, List.of(db.name("v"), db.name("missing"))))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"BULK", "LOAD_DATA"})
    void eachStepOfAPublicationIsKnownWhenReplayed(Route route) throws SQLException {
        try (Fixture db = new Fixture(route)) {
            db.scratch.execute(
                    "CREATE TABLE t (id int PRIMARY KEY)",
                    "CREATE TABLE child (id int, CONSTRAINT up FOREIGN KEY (id) REFERENCES t (id))",
                    "INSERT INTO t VALUES (1)",
                    "INSERT INTO child VALUES (1)");
            Ddl ddl = db.dialect.ddl();
            Index lookup = Index.of("by_id", Index.Role.LOOKUP, List.of("id"));
            Table staging = db.describe("t").withName(db.name("staging"));
            ForeignKey key = db.describe("child").foreignKeys().get(0);
            List<String> steps = new ArrayList<>(ddl.createTable(staging));
            steps.addAll(ddl.addIndexes(staging, List.of(lookup)));
            steps.add(ddl.addCheck(staging.name(), new Check("positive", "id > 0")));
            steps.addAll(ddl.rename(List.of(
                    new Ddl.Rename(db.name("t"), db.name("old")), new Ddl.Rename(staging.name(), db.name("t")))));
            steps.add(ddl.dropForeignKey(key));
            steps.addAll(ddl.dropTables(List.of(db.name("old")), List.of()));
            steps.add(ddl.addForeignKey(key));
            steps.add(ddl.createSequence(new Sequence(db.name("s"), new Counter(-5, -2))));

            Sql.execute(db.session, ddl.withoutForeignKeyChecks().before());
            for (String step : steps) {
                Sql.execute(db.session, step);
                assertThat(db.faultOf(session -> Sql.execute(session, step)))
                        .as(step)
                        .isEqualTo(Fault.ALREADY_DONE);
            }
            Sql.execute(db.session, ddl.withoutForeignKeyChecks().after());

            assertThat(db.describe("child").foreignKeys()).containsExactly(key);
            assertThat(db.faultOf(session -> Sql.execute(session, "INSERT INTO child VALUES (2)")))
                    .isEqualTo(Fault.BAD_ROW);
            assertThat(db.scratch.row("SELECT NEXTVAL(s), NEXTVAL(s)")).isEqualTo("-5|-7");
        }
    }

    @Test
    void onlyOptionsThatANewTableWouldLackAreATablesOwn() throws SQLException {
        try (Fixture db = new Fixture(Route.BULK)) {
            String usual =
                    ((MySqlDdl) db.dialect.ddl()).storageOptions() + " AUTO_INCREMENT=7 COMMENT 'it''s a\\n) b\\\\'";
            for (String options : List.of("", "STATS_PERSISTENT=0", "ROW_FORMAT=COMPACT", "COLLATE=utf8mb4_bin")) {
                db.scratch.execute(
                        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY)" + usual, "ALTER TABLE t " + options);
                assertThat(db.dialect.catalog().hasOwnSettings(Sql.on(db.session), db.name("t")))
                        .as(options)
                        .isEqualTo(!options.isEmpty());
                db.scratch.execute("DROP TABLE t");
            }
        }
    }
}
