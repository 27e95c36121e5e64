package io.drover.dialect.mysql;

import io.drover.dialect.Row;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.Syntax;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds triggers whose definer may not fill their shadow or gap table. It reads grants rather than tries a statement,
 * since the login may be another, and an open session keeps the privileges that it had on its database.
 */
final class DefinerChecks {
    /** The login may not see an account's grants, the account is gone, or the server runs without grant tables. */
    private static final Set<Integer> GRANTS_NOT_SHOWN = Set.of(1044, 1142, 1141, 1290);

    private final Sql.Source source;
    private final Syntax syntax;
    private final Flavor flavor;
    private final Map<String, List<Grants>> grantsByAccount = new HashMap<>();

    DefinerChecks(Sql.Source source, Syntax syntax, Flavor flavor) {
        this.source = source;
        this.syntax = syntax;
        this.flavor = flavor;
    }

    /** The cause and the remedy for each such table. */
    Map<TableName, String> denied(List<Shadow> shadows) throws SQLException {
        Map<TableName, String> causes = new HashMap<>();
        var bySchema =
                shadows.stream().collect(Collectors.groupingBy(it -> it.name().schema()));
        for (var schema : bySchema.entrySet()) {
            Map<String, List<Row>> triggers =
                    source.query(CaptureSql.fill("definers", Map.of("schema", syntax.string(schema.getKey())))).stream()
                            .collect(Collectors.groupingBy(row -> row.text("table_name")));
            for (Shadow shadow : schema.getValue()) {
                TableName table = shadow.table().name();
                for (Row trigger : triggers.getOrDefault(table.name(), List.of())) {
                    causeFor(shadow, trigger).ifPresent(cause -> causes.putIfAbsent(table, cause));
                }
            }
        }
        return causes;
    }

    private Optional<String> causeFor(Shadow shadow, Row trigger) throws SQLException {
        String definer = trigger.text("definer");
        int at = definer.lastIndexOf('@');
        if (at < 0) {
            return Optional.empty();
        }
        String account = syntax.string(definer.substring(0, at)) + "@" + syntax.string(definer.substring(at + 1));
        List<Grants> grants = grantsOf(account);
        // Without TRIGGER the server fails each write, so the account must have its privileges in a way that is not
        // shown.
        if (!has(grants, "TRIGGER", shadow.table().name())) {
            return Optional.empty();
        }
        String remedy = Stream.of(shadow.name(), Shadow.gapTable(syntax, shadow.name()))
                .filter(log -> trigger.text("action_statement").contains(syntax.quote(log.name())))
                .filter(log -> !has(grants, "INSERT", log))
                .map(log -> "GRANT INSERT ON " + syntax.quote(log) + " TO " + account)
                .collect(Collectors.joining(" and "));
        return remedy.isEmpty()
                ? Optional.empty()
                : Optional.of("Its triggers run as " + account + ", who may not record its changes: run " + remedy
                        + ". Its consumers are then compared with it.");
    }

    private static boolean has(List<Grants> grants, String privilege, TableName table) {
        return grants.stream().anyMatch(it -> it.hasOnTable(privilege, table));
    }

    /** A trigger has its definer's roles on MySQL. On MariaDB it has none but PUBLIC. */
    private List<Grants> grantsOf(String account) throws SQLException {
        List<Grants> known = grantsByAccount.get(account);
        if (known != null) {
            return known;
        }
        List<Grants> grants = new ArrayList<>();
        try {
            Grants own = Grants.of(source, account);
            grants.add(own);
            if (flavor.isMariaDbFrom(10_11_00)) {
                grants.add(Grants.of(source, "PUBLIC"));
            } else if (!flavor.isMariaDb() && !own.roles().isEmpty()) {
                grants.add(Grants.of(source, account + " USING " + String.join(", ", own.roles())));
            }
        } catch (SQLException e) {
            if (!GRANTS_NOT_SHOWN.contains(e.getErrorCode())) {
                throw e;
            }
        }
        grantsByAccount.put(account, grants);
        return grants;
    }
}
