package io.drover.table;

import io.drover.dialect.Database;
import io.drover.model.Change;
import io.drover.model.Table;
import io.drover.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Where rows go.
 *
 * @param name the table as people know it
 * @param table the table that is written, which may be its staging table, with the columns that are written
 */
public record Destination(Database database, TableName name, Table table, Keying keying) {

    /** One that only takes inserts. */
    public Destination(Database database, TableName name, Table table) {
        this(database, name, table, Keying.NONE);
    }

    /** The values of a change's key. */
    public @Nullable Object[] keyOf(Change change) {
        return keying.key().stream()
                .map(column -> change.values()[table.columns().indexOf(column)])
                .toArray();
    }

    /** The same, for changes whose flags were not checked against its rows. */
    public Destination unchecked() {
        return new Destination(
                database,
                name,
                table,
                new Keying(keying.key(), keying.live(), keying.softDelete(), keying.versions(), Keying.Trust.KEY));
    }
}
