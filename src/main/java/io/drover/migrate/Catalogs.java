package io.drover.migrate;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.TablePattern;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds and describes what a job names in a database. */
public final class Catalogs {

    private Catalogs() {}

    /** The table that is written {@code name} or {@code schema.name}, in any letter case. */
    public static Optional<Table> find(Database database, TablePattern name) throws SQLException {
        Optional<TableName> found = name(database, name);
        return found.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(database.describe(List.of(found.get())).get(found.get()));
    }

    static Optional<TableName> name(Database database, TablePattern name) throws SQLException {
        return Names.find(database.tables(schema(database, name)), TableName::name, name.name());
    }

    static String schema(Database database, TablePattern name) throws SQLException {
        String schema = name.schema();
        return schema == null
                ? database.facts().schema()
                : Names.find(database.dialect().catalog().schemas(database::query), Function.identity(), schema)
                        .orElse(schema);
    }

    /** A table, or else a view, whose columns only a query of it tells. */
    static Table tableOrView(Database database, TablePattern name) throws SQLException {
        Optional<Table> table = find(database, name);
        if (table.isPresent()) {
            return table.get();
        }
        TableName view = new TableName(schema(database, name), database.syntax().fold(name.name()));
        try {
            return Table.of(
                    view,
                    columns(
                            database,
                            QueryText.of("SELECT * FROM " + database.syntax().quote(view), database.syntax())),
                    List.of());
        } catch (DroverException e) {
            String nearest = Names.nearest(
                            name.name(),
                            database.tables(view.schema()).stream()
                                    .map(TableName::name)
                                    .toList())
                    .map(it -> "the nearest name is " + it + ", and ")
                    .orElse("");
            throw new DroverException(
                    database.label() + " has no table " + name.name() + " that this login can see: " + nearest
                            + "a table of another connection belongs under \"inputs\".",
                    e);
        }
    }

    static List<Column> columns(Database database, QueryText query) throws SQLException {
        String sql = query.select("*", "1 = 0", database.syntax());
        try {
            return distinct(
                    database.get(connection ->
                            database.dialect().types().queryColumns().describe(connection, sql)),
                    Column::name);
        } catch (SQLException e) {
            database.rethrowIfTransient(e);
            throw new DroverException(
                    database.label() + " refuses the query (" + Failures.describe(e) + "): correct it.", e);
        }
    }

    static <T> List<T> distinct(List<T> columns, Function<T, String> nameOf) {
        Set<String> names = new HashSet<>();
        for (T column : columns) {
            if (!names.add(Names.lower(nameOf.apply(column)))) {
                throw new DroverException("Two columns of the query are named " + nameOf.apply(column)
                        + ": give one another name with AS.");
            }
        }
        return columns;
    }
}
