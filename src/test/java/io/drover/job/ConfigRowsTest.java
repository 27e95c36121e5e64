package io.drover.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drover.job.ConfigRows.Result;
import io.drover.job.Mapping.NameStyle;
import io.drover.job.TableSpec.Load;
import io.drover.model.ConfigException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.rowset.serial.SerialClob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigRowsTest {
    private static final Endpoint ONE = new Endpoint("1", "jdbc:h2:mem:one", null, null);
    private static final Endpoint TEN = new Endpoint("10", "jdbc:h2:mem:ten", null, null);
    private static final Job NIGHTLY =
            new Job("nightly", Job.Mode.COPY, ONE, TEN, null, List.of(TableSpec.of("*", Load.REPLACE)), List.of());
    private static final Project PROJECT =
            new Project(Path.of("."), Map.of("1", ONE, "10", TEN), null, null, List.of(NIGHTLY));
    private static final String DEFAULTS = "{names: lower, stamp: etl_date}";

    @Test
    void groupsEnabledRowsInTheOrderOfTheirIds() {
        Result result = read(List.of(
                row(10, "c", "target_id", "c2"), row(9, "dbo.订单 明细"), row(2, "x", "is_pull", 1, "cron", "nonsense")));
        Mapping mapping = new Mapping(NameStyle.LOWER, List.of(), List.of(), List.of(), "etl_date");
        List<TableSpec> tables = List.of(
                new TableSpec("dbo.订单 明细", null, null, Load.REPLACE_OWN, 1_000, mapping),
                new TableSpec("c", "c2", null, Load.REPLACE_OWN, 1_000, mapping));
        assertThat(result)
                .isEqualTo(
                        new Result(List.of(new Job("7", Job.Mode.COPY, ONE, TEN, null, tables, List.of())), List.of()));
    }

    @Test
    void takesCellsOfAnyTypeUnderLabelsInAnyCase() throws SQLException {
        Map<String, Object> typed = Map.of(
                "ID",
                1L,
                "Job_Id",
                7.0,
                "SOURCE_ID",
                "a    ",
                "TARGET_ID",
                "    ",
                "SOURCE_CONFIG_ID",
                new BigDecimal("1.00"),
                "TARGET_CONFIG_ID",
                new BigDecimal("1E+1"),
                "IS_PULL",
                false,
                "OPTIONS",
                new SerialClob("  load: append\r\n  stamp: t".toCharArray()),
                "REMARK",
                new byte[] {1});
        Result result = read(List.of(typed));
        assertThat(result.jobs()).hasSize(1);
        assertThat(result).isEqualTo(read(List.of(row(1, "a", "options", "{load: append, stamp: t}"))));
    }

    @Test
    void overridesDefaultsKeyByKey() {
        Result result = read(List.of(row(1, "a", "options", "{stamp: null, only: [x]}")));
        assertThat(result.jobs().get(0).tables().get(0).mapping())
                .isEqualTo(new Mapping(NameStyle.LOWER, List.of("x"), List.of(), List.of(), null));
    }

    @Test
    void putsNamedTablesBeforeWildcards() {
        assertThat(patterns(read(List.of(row(1, "*"), row(2, "a"))))).containsExactly("a", "*");
    }

    @Test
    void namesSeveralJobsOfOneIdByWhatTheyShare() {
        Map<String, Object> hourly = row(2, "b", "cron", "0 0 * * * ?");
        List<Job> two = read(List.of(row(3, "c"), hourly)).jobs();
        List<Job> three = read(List.of(row(1, "a", "source_config_id", 10), hourly, row(3, "c")))
                .jobs();
        assertThat(three)
                .containsAll(two)
                .extracting(Job::name)
                .hasSize(3)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.startsWith("7-"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            source_config_id | 3                          | Unknown connection '3' in source_config_id
            target_config_id | jdbc:h2:mem:x              | Unknown connection (not shown)
            source_id        |                            | source_id is empty
            source_id        | [b                         | end the quoted part
            source_id        | Order Line                 | row with id 1 already writes 'orderline'
            target_id        | dbo.ORDERLINE              | row with id 1 already writes
            target_id        | b*                         | without a wildcard
            job_id           | nightly                    | drover.yaml
            is_pull          |                            | is_pull is empty
            is_pull          | yes                        | write 0 to enable
            mode             | mirror                     | no mode 'mirror'
            cron             | * * * * *                  | Unix cron
            options          | {stmp: x}                  | options, line 1: Unknown key 'stmp': the nearest is 'stamp'
            options          | {stamp: x                  | not valid YAML
            options          | {stamp: '{{env:PATH}}'}    | drover.yaml only
            """)
    void leavesOutOnlyTheBadRow(String column, String value, String expected) {
        Result result = read(List.of(row(1, "orderline"), row(2, "b", column, value), row(3, "c")));
        assertThat(result.problems()).singleElement().asString().contains("row with id 2: ", expected);
        assertThat(patterns(result)).containsExactly("orderline", "c");
    }

    @Test
    void allowsTargetsThatDoNotCollide() {
        Result result = read(List.of(
                row(1, "sales.a"),
                row(2, "hr.a"),
                row(3, "a", "target_config_id", 1),
                row(4, "log", "options", "load: append"),
                row(5, "log", "options", "load: append", "job_id", 8)));
        assertThat(result.problems()).isEmpty();
        assertThat(patterns(result)).hasSize(5);
    }

    @Test
    void failsAsAWholeOnAMissingColumnOrBadDefaults() {
        Map<String, Object> row = row(1, "a");
        row.remove("is_pull");
        assertThatThrownBy(() -> read(List.of(row)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("no column is_pull");
        assertThatThrownBy(() -> ConfigRows.read(PROJECT, List.of(), "names: upper"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("default options");
    }

    private static Result read(List<Map<String, Object>> rows) {
        return ConfigRows.read(PROJECT, rows, DEFAULTS);
    }

    private static List<String> patterns(Result result) {
        return result.jobs().stream()
                .flatMap(job -> job.tables().stream())
                .map(TableSpec::pattern)
                .toList();
    }

    private static Map<String, Object> row(int id, String source, Object... columnsAndValues) {
        Map<String, Object> row = new HashMap<>(Map.of(
                "id",
                id,
                "job_id",
                7,
                "source_id",
                source,
                "source_config_id",
                1,
                "target_config_id",
                10,
                "is_pull",
                0));
        row.put("target_id", null);
        for (int i = 0; i < columnsAndValues.length; i += 2) {
            row.put((String) columnsAndValues[i], columnsAndValues[i + 1]);
        }
        return row;
    }
}
