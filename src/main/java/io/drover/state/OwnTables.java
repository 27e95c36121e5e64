package io.drover.state;

import io.drover.dialect.Database;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Index;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Designs tables of Drover's own, in a database's default schema and its own types. */
record OwnTables(Database database) {
    static final ValueType NUMBER = ValueType.integer(64);
    static final ValueType ID = ValueType.text(32);
    static final ValueType NAME = ValueType.text(600);
    static final ValueType TEXT = ValueType.text(0);

    @SafeVarargs
    final Table table(String name, List<Column> key, List<Column>... others) {
        List<Column> columns = new ArrayList<>();
        key.forEach(column -> columns.add(column.withNullable(false)));
        for (List<Column> group : others) {
            columns.addAll(group);
        }
        List<String> keyNames = key.stream().map(Column::name).toList();
        return Table.of(
                name(name),
                columns,
                List.of(Index.of(database.syntax().fold(name + "_pk"), Index.Role.PRIMARY, keyNames)));
    }

    List<Column> columns(ValueType type, String... names) {
        return Stream.of(names)
                .map(name -> database.dialect().types().column(database.syntax().fold(name), type))
                .toList();
    }

    TableName name(String table) {
        return new TableName(database.facts().schema(), database.syntax().fold(table));
    }

    boolean has(String table) throws SQLException {
        return database.tables(database.facts().schema()).contains(name(table));
    }

    /** Refuses what a later release has written. */
    void expectFormat(long found, int known) {
        if (found > known) {
            throw new DroverException("The drover_ tables of " + database.label() + " are in format " + found
                    + ", and this release reads format " + known + ": upgrade Drover.");
        }
    }
}
