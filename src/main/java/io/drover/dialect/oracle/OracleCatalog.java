package io.drover.dialect.oracle;

import io.drover.dialect.Catalog;
import io.drover.dialect.Defaults;
import io.drover.dialect.Restrictions;
import io.drover.dialect.Row;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.dialect.Types;
import io.drover.model.Collation;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.DefaultValue;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the ALL_ views. No SQL can look inside their LONG columns, so what depends on one is settled here. */
final class OracleCatalog extends Catalog {
    private static final Map<String, DefaultValue.Generated> FUNCTIONS = Map.of(
            "sysdate", DefaultValue.Generated.NOW,
            "systimestamp", DefaultValue.Generated.NOW,
            "current_date", DefaultValue.Generated.NOW,
            "current_timestamp", DefaultValue.Generated.NOW,
            "localtimestamp", DefaultValue.Generated.NOW);
    private static final Map<String, DefaultValue.Generated> NESTED_CALLS = Map.of(
            "trunc(sysdate)", DefaultValue.Generated.TODAY,
            "trunc(current_date)", DefaultValue.Generated.TODAY,
            "sys_extract_utc(systimestamp)", DefaultValue.Generated.UTC_NOW);

    /** Oracle rewrites a default that draws from a sequence into this form, and gives an identity one too. */
    private static final Pattern NEXT_VALUE = Pattern.compile("(?i)(?:\"([^\"]+)\"\\.)?\"([^\"]+)\"\\.\"?nextval\"?");

    private static final Pattern IDENTITY_OPTIONS =
            Pattern.compile("START WITH: (-?\\d+), INCREMENT BY: (-?\\d+), MAX_VALUE: (-?\\d+), MIN_VALUE: (-?\\d+)");

    private final Syntax syntax;
    private final Types types;
    private final Settings settings;

    OracleCatalog(Syntax syntax, Types types, Settings settings) {
        super(syntax);
        this.syntax = syntax;
        this.types = types;
        this.settings = settings;
    }

    @Override
    protected String defaultSql(Row column) {
        return column.text("data_default");
    }

    @Override
    protected Column column(Row row) {
        String declaration = declaration(row);
        ValueType type = types.parse(declaration);
        String expression = row.text("data_default").strip();
        // An XMLTYPE column is called virtual too, but has no expression.
        boolean computed = row.flag("virtual_column") && !expression.isEmpty();
        Counter counter = row.optional("step").isPresent() && type.kind().isNumber() ? counter(row) : null;
        return new Column(
                row.text("column_name"),
                type,
                declaration,
                row.flag("nullable"),
                new Collation("", row.text("collation").matches(".*_[AC]I"), type.fixed()),
                computed || counter != null ? null : defaultValue(expression, type),
                counter,
                computed,
                row.text("comments"));
    }

    private static String declaration(Row row) {
        String type = row.text("data_type");
        if (row.optional("data_type_owner").isPresent() && !type.equals("XMLTYPE")) {
            return row.text("data_type_owner") + "." + type;
        }
        return switch (type) {
            case "NUMBER" ->
                row.optional("data_scale").isEmpty()
                        ? type
                        : "NUMBER(" + row.optional("data_precision").orElse("38")
                                + (row.number("data_scale") == 0 ? "" : "," + row.text("data_scale")) + ")";
            case "FLOAT" -> "FLOAT(" + row.text("data_precision") + ")";
            case "CHAR", "VARCHAR2" ->
                type + "(" + row.text("char_length") + (row.text("char_used").equals("C") ? " CHAR)" : " BYTE)");
            case "NCHAR", "NVARCHAR2" -> type + "(" + row.text("char_length") + ")";
            case "RAW", "UROWID" -> type + "(" + row.text("data_length") + ")";
            default -> type;
        };
    }

    private static @Nullable DefaultValue defaultValue(String sql, ValueType type) {
        if (sql.equals("''")) {
            return null;
        }
        DefaultValue known = NESTED_CALLS.get(Names.lower(sql).replaceAll("\\s", ""));
        // The catalog keeps a comment that followed the expression, which must not swallow the rest of a line.
        return known != null ? known : Defaults.read(sql.contains("--") ? sql + "\n" : sql, sql, type, FUNCTIONS);
    }

    @Override
    public Restrictions restrictions(Sql.Source source) {
        return new OracleRestrictions(source, syntax);
    }

    @Override
    protected List<Row> query(Sql.Source source, String name, String schema, List<String> tables) throws SQLException {
        String query = name.equals("columns") && !settings.isAtLeast12c() ? "columns_before_12" : name;
        List<Row> rows = super.query(source, query, schema, tables);
        return switch (name) {
            case "columns" -> withCounters(source, rows);
            case "indexes" -> overPlainColumns(rows, super.query(source, "expressions", schema, tables));
            case "checks" -> withoutNotNull(rows, super.query(source, "required_columns", schema, tables));
            case "extras" -> withExpressionIndexes(rows, super.query(source, "expressions", schema, tables));
            default -> rows;
        };
    }

    private List<Row> withCounters(Sql.Source source, List<Row> columns) throws SQLException {
        Set<String> owners = new HashSet<>();
        Map<TableName, Row> counters = new HashMap<>();
        List<Row> completed = new ArrayList<>();
        for (Row column : columns) {
            Matcher draws = NEXT_VALUE.matcher(column.text("data_default").strip());
            Row counter = null;
            if (draws.matches()) {
                String owner = Objects.requireNonNullElse(draws.group(1), column.text("owner"));
                if (owners.add(owner)) {
                    super.query(source, "counters", owner, List.of())
                            .forEach(row -> counters.put(new TableName(owner, row.text("sequence_name")), row));
                }
                counter = counters.get(new TableName(owner, draws.group(2)));
            }
            completed.add(with(column, counter == null ? declaredCounter(column) : counter.values()));
        }
        return completed;
    }

    /** LAST_NUMBER is the end of the cache. An identity that stands where it was started has filled none. */
    private static Counter counter(Row column) {
        boolean isUnused =
                column.text("next_value").equals(declaredCounter(column).get("next_value"));
        return new Counter(column.number("next_value"), column.number("step"), isUnused ? 0 : column.number("cached"));
    }

    /** A login that may read another's table may not see its identity's sequence, only how that began. */
    private static Map<String, String> declaredCounter(Row column) {
        Matcher options = IDENTITY_OPTIONS.matcher(column.text("identity_options"));
        return options.find()
                ? Map.of(
                        "next_value",
                        options.group(1),
                        "step",
                        options.group(2),
                        "max_value",
                        options.group(3),
                        "min_value",
                        options.group(4),
                        "cycles",
                        String.valueOf(column.text("identity_options").contains("CYCLE_FLAG: Y")))
                : Map.of();
    }

    /** Oracle keeps each NOT NULL as a check. */
    private static List<Row> withoutNotNull(List<Row> checks, List<Row> required) {
        Set<List<String>> implied = required.stream()
                .map(row -> List.of(row.text("table_name"), '"' + row.text("column_name") + "\" IS NOT NULL"))
                .collect(Collectors.toSet());
        return checks.stream()
                .filter(row -> !implied.contains(List.of(row.text("table_name"), row.text("check_condition"))))
                .toList();
    }

    /** An expression is indexed as a hidden column, and some expressions only stand for a real one. */
    private static List<Row> overPlainColumns(List<Row> parts, List<Row> expressions) {
        Set<String> computed = new HashSet<>();
        Map<String, String> realNames = new HashMap<>();
        byIndex(expressions)
                .forEach((index, rows) -> IndexExpression.columns(rows)
                        .ifPresentOrElse(
                                columns -> IntStream.range(0, rows.size())
                                        .forEach(i -> realNames.put(place(rows.get(i)), columns.get(i))),
                                () -> computed.add(index)));
        return parts.stream()
                .filter(part -> !computed.contains(part.text("index_name")))
                .map(part -> with(
                        part, Map.of("column_name", realNames.getOrDefault(place(part), part.text("column_name")))))
                .toList();
    }

    private static List<Row> withExpressionIndexes(List<Row> extras, List<Row> expressions) {
        Stream<Row> indexes = byIndex(expressions).values().stream()
                .filter(rows -> IndexExpression.columns(rows).isEmpty())
                .map(rows -> with(
                        rows.get(0),
                        Map.of("description", "expression index " + rows.get(0).text("index_name"))));
        return Stream.concat(extras.stream(), indexes).toList();
    }

    private static Map<String, List<Row>> byIndex(List<Row> expressions) {
        return expressions.stream()
                .collect(Collectors.groupingBy(row -> row.text("index_name"), LinkedHashMap::new, Collectors.toList()));
    }

    private static String place(Row part) {
        return part.text("index_name") + "\0" + part.text("column_position");
    }

    private static Row with(Row row, Map<String, ? extends @Nullable String> changes) {
        Map<String, @Nullable String> values = new HashMap<>(row.values());
        values.putAll(changes);
        return new Row(values);
    }
}
