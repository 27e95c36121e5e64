package io.drover.copy;

import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.plan.Planner;
import io.drover.state.Homes;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells whose a target table is, and so what a copy may do to it. */
public final class Provenance {
    private final Database source;
    private final Database target;
    private final TableStates states;

    Provenance(Database source, Database target, TableStates states) {
        this.source = source;
        this.target = target;
        this.states = states;
    }

    /** A table whose columns are not those that Drover left has the user's definition. Its rows may still be Drover's. */
    TableState.Origin originOf(Table existing) {
        TableState.Content content = states.of(existing.name()).content();
        return content.origin() == TableState.Origin.CREATED && !hasItsColumns(content, existing)
                ? TableState.Origin.FILLED
                : content.origin();
    }

    static boolean hasItsColumns(TableState.Content content, Table existing) {
        return content.columnsDigest().isEmpty() || content.columnsDigest().equals(columnsDigest(existing));
    }

    /** Whether its keys, indexes and other parts are known to be those that Drover left. */
    public static boolean hasItsParts(Database target, TableState.Content content, Table existing) {
        return content.partsDigest().equals(partsDigest(target, existing));
    }

    /** Refuses to replace rows that are not Drover's; and keeps any table that holds more than Drover put there. */
    boolean keepsDefinition(TableSpec spec, Table from, Table existing) throws SQLException {
        TableState.Content content = states.of(existing.name()).content();
        TableState.Origin origin = originOf(existing);
        Planner.expectRollback(target, existing);
        if (spec.load() == TableSpec.Load.REPLACE_OWN) {
            expectOwnRows(existing, origin, content, Planner.sourceLabel(source, from.name()));
        }
        boolean untouched = origin == TableState.Origin.CREATED
                && existing.extras().isEmpty()
                && (content.partsDigest().isEmpty() || hasItsParts(target, content, existing))
                && !target.dialect().catalog().hasOwnSettings(target::query, existing.name());
        return !untouched
                || spec.load() == TableSpec.Load.APPEND
                || target.dialect().ddl().swap() == Ddl.Swap.NEVER;
    }

    /** Edits of Drover's own rows are left to the {@link EditCheck}, as they may be made until the publication. */
    private void expectOwnRows(Table existing, TableState.Origin origin, TableState.Content content, String from)
            throws SQLException {
        boolean isOwn = origin != TableState.Origin.USER;
        boolean sameSource = content.source().equals(from);
        if (!(isOwn && sameSource) && Emptiness.hasRows(target, existing.name())) {
            String whose = isOwn
                    ? "copied from " + content.source()
                    : states.of(existing.name()).wasSynced()
                            ? "that no copy has put there, and that may have been edited since its last sync"
                            : "that Drover did not put there";
            String warning = Homes.read(target, states).containsKey(from)
                    ? " A cut-over left this table, so replacing it loses whatever was dropped or changed on the way out: first write a job that undoes that."
                    : "";
            throw new DroverException(existing.name() + " has rows " + whose
                    + ": to replace them, pass --replace or set \"load: replace\"." + warning);
        }
    }

    static String columnsDigest(Table table) {
        return digest(table.columns().stream().map(column -> column.name() + " " + column.declaration()));
    }

    /** Of what a swap would destroy if someone had added it. Names are left out, as a swap may change them. */
    static String partsDigest(Database target, Table table) {
        Ddl ddl = target.dialect().ddl();
        return digest(Stream.of(
                        table.columns().stream()
                                .map(column -> "column " + column.name() + column.nullable()
                                        + ddl.defaultOf(column).orElse("") + column.collation() + column.comment()),
                        Stream.of("comment " + table.comment()),
                        table.indexes().stream().map(index -> "index " + index.role() + index.columns()),
                        table.expressionIndexes().stream().map(index -> "index " + index.unique() + index.parts()),
                        table.foreignKeys().stream()
                                .map(key -> "key " + key.columns()
                                        + key.parent().name() + key.onDelete() + key.onUpdate() + key.timing()),
                        table.checks().stream().map(check -> "check " + check.condition()))
                .flatMap(Function.identity())
                .sorted());
    }

    private static String digest(Stream<String> lines) {
        return Names.digest(lines.collect(Collectors.joining("\n")), 32);
    }
}
