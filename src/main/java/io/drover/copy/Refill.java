package io.drover.copy;

import io.drover.dialect.Ddl;
import io.drover.dialect.Dialect;
import io.drover.dialect.Sql;
import io.drover.model.ForeignKey;
import io.drover.model.TableName;
import io.drover.state.Steps;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Publishes staged rows into tables that stay, in one transaction. */
final class Refill implements Publication.Way {
    private final List<TableLoad> loads;
    private final LinkCheck links;
    private final Dialect dialect;
    private final List<ForeignKey> suspended = new ArrayList<>();
    private final List<TableLoad> renamed;
    private final Set<TableName> renamedLater;

    /** The loads come parents first; {@code renamed} are the group's other tables, which are published next. */
    Refill(List<TableLoad> loads, List<TableLoad> renamed, LinkCheck links) {
        this.loads = loads;
        this.links = links;
        this.dialect = loads.get(0).target().dialect();
        this.renamed = renamed;
        this.renamedLater = renamed.stream().map(TableLoad::name).collect(Collectors.toSet());

        // Working in the order of the keys satisfies most of them. The rest have to be switched off.
        List<TableName> order = loads.stream().map(TableLoad::name).toList();
        List<TableName> replaced = replaced().stream().map(TableLoad::name).toList();
        for (TableLoad load : loads) {
            links.keysOf(load).stream()
                    .filter(key -> renamedLater.contains(key.parent())
                            || order.indexOf(key.parent()) > order.indexOf(key.child()))
                    .forEach(suspended::add);
        }
        links.pointingAt(replaced()).stream()
                .filter(key -> !replaced.contains(key.child()) && !suspended.contains(key))
                .forEach(suspended::add);
    }

    private List<TableLoad> replaced() {
        return loads.stream()
                .filter(load -> load.plan().strategy() == Strategy.REFILL)
                .toList();
    }

    @Override
    public Steps steps() {
        Ddl ddl = dialect.ddl();
        List<Steps.Step> steps = new ArrayList<>();
        loads.forEach(
                load -> steps.add(new Steps.Step(ddl.dropTable(load.claim().staging()), "drop the staging table")));
        List<ForeignKey> settled = suspended.stream()
                .filter(key -> !renamedLater.contains(key.parent()) && !renamedLater.contains(key.child()))
                .toList();
        steps.addAll(Swap.validations(ddl, settled, links));
        return new Steps(steps);
    }

    @Override
    public boolean apply(Connection connection, Sql.Action record) throws SQLException {
        Ddl ddl = dialect.ddl();
        Ddl.Bracket bracket = ddl.suspend(suspended);
        List<String> statements = new ArrayList<>();
        replaced().forEach(load -> statements.add(0, ddl.deleteAll(load.name())));
        statements.addAll(0, bracket.before());
        for (TableLoad load : loads) {
            statements.addAll(ddl.insertAll(
                    load.name(),
                    load.table().writtenColumns(dialect),
                    load.claim().staging()));
        }
        statements.addAll(bracket.after());
        Sql.transaction(connection, it -> {
            // The tables that follow are checked too, or their refusal would leave the group half published.
            EditCheck.lockAndExpectNone(
                    it, Stream.concat(loads.stream(), renamed.stream()).toList());
            record.on(it);
            Sql.execute(
                    it,
                    ddl.lockTogether(suspended.stream()
                            .flatMap(key -> Stream.of(key.parent(), key.child()))
                            .toList()));
            Sql.execute(it, statements);
            recordDigests(it);
            Publication.recordContent(it, loads);
        });
        return true;
    }

    private void recordDigests(Connection connection) throws SQLException {
        boolean triggersFired =
                loads.stream().anyMatch(load -> load.table().target().hasTriggers());
        for (TableLoad load : loads) {
            if (load.plan().strategy() == Strategy.REFILL) {
                load.rows().recordRefill(connection, triggersFired);
            } else {
                load.rows().recordAppend(connection);
            }
        }
    }
}
