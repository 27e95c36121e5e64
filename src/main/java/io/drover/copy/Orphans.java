package io.drover.copy;

import io.drover.dialect.Database;
import io.drover.dialect.Syntax;
import io.drover.model.ForeignKey;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SQL that finds the rows whose parent is missing. */
public final class Orphans {
    /** What the table under test is called in a condition. */
    static final String ROW = "c";

    private Orphans() {}

    /** Holds for a row that has all the key's values, and no parent in any of the tables. */
    static String condition(Syntax syntax, ForeignKey key, List<TableName> parents) {
        return Stream.concat(
                        key.columns().stream().map(column -> ROW + "." + syntax.quote(column) + " IS NOT NULL"),
                        parents.stream()
                                .map(parent -> "NOT " + exists(syntax, key.columns(), parent, key.parentColumns())))
                .collect(Collectors.joining(" AND "));
    }

    /** Holds for a row whose values some row of the other table has too. */
    static String exists(Syntax syntax, List<String> columns, TableName other, List<String> otherColumns) {
        return existsIn(syntax, columns, syntax.quote(other), otherColumns);
    }

    /** Holds for a row whose values another row of its own table has too. */
    static String repeats(Syntax syntax, List<String> columns, TableName table) {
        String names = syntax.quoteAll(columns);
        return existsIn(
                syntax,
                columns,
                "(SELECT " + names + " FROM " + syntax.quote(table) + " GROUP BY " + names + " HAVING COUNT(*) > 1)",
                columns);
    }

    private static String existsIn(Syntax syntax, List<String> columns, String other, List<String> otherColumns) {
        String equal = IntStream.range(0, columns.size())
                .mapToObj(i ->
                        "p." + syntax.quote(otherColumns.get(i)) + " = " + ROW + "." + syntax.quote(columns.get(i)))
                .collect(Collectors.joining(" AND "));
        return "EXISTS (SELECT 1 FROM " + other + " p WHERE " + equal + ")";
    }

    public static long count(Database database, ForeignKey key, TableName child, List<TableName> parents)
            throws SQLException {
        Syntax syntax = database.syntax();
        String sql = "SELECT COUNT(*) AS orphans FROM " + syntax.quote(child) + " " + ROW + " WHERE "
                + condition(syntax, key, parents);
        return database.query(sql).get(0).number("orphans");
    }
}
