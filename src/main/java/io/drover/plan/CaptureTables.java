package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.dialect.Syntax;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The tables that serve change capture, which a wildcard does not take for the user's. */
public final class CaptureTables {
    private CaptureTables() {}

    /** What the shadow table of a table is called. */
    public static TableName shadowOf(Syntax syntax, TableName table) {
        return table.withName(syntax.legalName(syntax.fold("cdc_") + table.name()));
    }

    /** The schedule table of a hand-made set-up of this source, if it is among these. */
    public static Optional<TableName> handMadeSchedule(Database source, Collection<TableName> tables) {
        return Names.find(tables, TableName::name, source.facts().database() + "_schedule");
    }

    /** Drover's shadow tables; and for a job that captures, or once one was adopted, what looks hand-made. */
    static Set<TableName> among(List<TableName> tables, Database source, boolean captures) throws SQLException {
        Collection<Registration> registered = tables.stream().anyMatch(TableName::isDrovers)
                ? new Registry(source).read().values()
                : List.of();
        Set<TableName> serving =
                registered.stream().map(Registration::shadow).collect(Collectors.toCollection(HashSet::new));
        if (captures || registered.stream().anyMatch(Registration::adopted)) {
            Set<String> shadows = tables.stream()
                    .map(table -> TargetNames.folded(shadowOf(source.syntax(), table)))
                    .collect(Collectors.toSet());
            List<TableName> found = tables.stream()
                    .filter(table -> shadows.contains(TargetNames.folded(table)))
                    .toList();
            serving.addAll(found);
            boolean isHandMade = registered.isEmpty()
                    ? !found.isEmpty()
                    : registered.stream().anyMatch(Registration::adopted);
            handMadeSchedule(source, isHandMade ? tables : List.of()).ifPresent(serving::add);
        }
        return serving;
    }
}
