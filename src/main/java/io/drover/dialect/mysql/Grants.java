package io.drover.dialect.mysql;

import io.drover.dialect.Sql;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What SHOW GRANTS prints, for the privileges that no harmless statement can try.
 *
 * @param roles as SQL names them; one element may list several
 */
record Grants(List<Grant> grants, List<String> roles) {
    private static final Pattern ROLES = Pattern.compile("GRANT ((?:`[^`]*+`[@,]?)++) TO ");
    private static final Pattern STATEMENT =
            Pattern.compile("(GRANT|REVOKE) (.*?) ON (?:\\*|`((?:[^`]|``)++)`)\\.(?:\\*|`((?:[^`]|``)++)`)");

    /**
     * @param database a pattern as for LIKE, or empty for all databases
     * @param table empty for all tables
     */
    record Grant(boolean revoked, List<String> privileges, String database, String table) {
        boolean onOneTable() {
            return !table.isEmpty();
        }

        boolean namesForColumns(String privilege) {
            return privileges.stream().anyMatch(it -> it.startsWith(privilege + " ("));
        }

        boolean names(String privilege) {
            return privileges.contains(privilege) || privileges.contains("ALL PRIVILEGES");
        }

        boolean covers(String name) {
            String regex = Pattern.compile("\\\\?+(.)", Pattern.DOTALL)
                    .matcher(database)
                    .replaceAll(part -> Matcher.quoteReplacement(regexOf(part)));
            return database.equals(name) || name.matches(regex);
        }

        private static String regexOf(MatchResult part) {
            return switch (part.group()) {
                case "%" -> ".*";
                case "_" -> ".";
                default -> Pattern.quote(part.group(1));
            };
        }
    }

    /** The session's, with those of its roles. */
    static Grants of(Sql.Source source) throws SQLException {
        return shownBy(source, "SHOW GRANTS");
    }

    /** @param account as SQL names it */
    static Grants of(Sql.Source source, String account) throws SQLException {
        return shownBy(source, "SHOW GRANTS FOR " + account);
    }

    private static Grants shownBy(Sql.Source source, String query) throws SQLException {
        return parse(source.query(query).stream()
                .flatMap(row -> row.values().keySet().stream().map(row::text))
                .toList());
    }

    static Grants parse(List<String> statements) {
        return new Grants(
                statements.stream()
                        .map(STATEMENT::matcher)
                        .filter(Matcher::lookingAt)
                        .map(parts -> new Grant(
                                parts.group(1).equals("REVOKE"),
                                List.of(parts.group(2).split(", ?", -1)),
                                nameIn(parts, 3),
                                nameIn(parts, 4)))
                        .toList(),
                statements.stream()
                        .map(ROLES::matcher)
                        .filter(Matcher::lookingAt)
                        .map(parts -> parts.group(1))
                        .toList());
    }

    private static String nameIn(MatchResult parts, int group) {
        return parts.group(group) == null ? "" : parts.group(group).replace("``", "`");
    }

    boolean hasGlobal(String privilege) {
        return grants.stream().anyMatch(grant -> grant.database().isEmpty() && grant.names(privilege));
    }

    /**
     * Of a user's own grants whose patterns match, the server applies only one, so all must have the privilege. Those
     * of roles add up, and nothing shows which grant is a role's.
     */
    boolean hasOnDatabase(String privilege, String database) {
        List<Grant> matching = grants.stream()
                .filter(grant -> !grant.onOneTable() && grant.covers(database))
                .toList();
        List<Grant> given = matching.stream().filter(grant -> !grant.revoked()).toList();
        List<Grant> exact = given.stream()
                .filter(grant -> grant.database().replace("\\", "").equals(database))
                .toList();
        boolean isRevoked = matching.stream().anyMatch(grant -> grant.revoked() && grant.names(privilege));
        return (hasGlobal(privilege) && !isRevoked)
                || (!roles.isEmpty() && given.stream().anyMatch(grant -> grant.names(privilege)))
                || (!given.isEmpty()
                        && (exact.isEmpty() ? given : exact).stream().allMatch(it -> it.names(privilege)));
    }

    /** A grant on some of its columns counts too. */
    boolean hasOnTable(String privilege, TableName table) {
        return hasOnDatabase(privilege, table.schema())
                || grants.stream()
                        .filter(grant -> grant.database().equals(table.schema())
                                && grant.table().equalsIgnoreCase(table.name()))
                        .anyMatch(grant -> grant.names(privilege) || grant.namesForColumns(privilege));
    }

    boolean hasAnyOnATable(String database) {
        return grants.stream()
                .anyMatch(grant -> grant.onOneTable() && grant.database().equals(database));
    }
}
