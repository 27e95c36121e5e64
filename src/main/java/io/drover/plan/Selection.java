package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the source tables that a job's patterns name. */
public final class Selection {

    /** A source table, with the entry of the job that chose it. */
    public record Pick(TableSpec spec, TableName source) {}

    private final Database source;
    private final List<TableName> ownTables = new ArrayList<>();
    private final List<String> ownSchemas;
    private final Map<String, List<TableName>> otherSchemas = new HashMap<>();

    private final List<Pick> picks = new ArrayList<>();
    private final List<Refusal> missing = new ArrayList<>();
    private final Set<String> wholeSchemas = new TreeSet<>();

    public Selection(Job job, Database source) throws SQLException {
        this.source = source;
        this.ownSchemas = source.dialect().catalog().schemas(source::query);
        for (String schema : ownSchemas) {
            ownTables.addAll(source.tables(schema));
        }
        List<TablePattern> excluded =
                job.exclude().stream().map(TablePattern::parse).toList();
        Set<TableName> taken = new HashSet<>();
        for (TableSpec spec : job.tables()) {
            if (spec.query() != null) {
                picks.add(new Pick(spec, new TableName(source.facts().schema(), spec.pattern())));
                continue;
            }
            for (TableName table : matches(spec)) {
                if (excluded.stream().noneMatch(pattern -> pattern.matches(table))
                        && (taken.add(table) || spec.target() != null)) {
                    picks.add(new Pick(spec, table));
                }
            }
        }
    }

    public List<Pick> picks() {
        return picks;
    }

    /** The patterns that name no table, or no single one. */
    public List<Refusal> missing() {
        return missing;
    }

    /** The schemas of which the job takes every table, and so also the sequences. */
    Set<String> wholeSchemas() {
        return wholeSchemas;
    }

    /** Every table that was seen, chosen or not. */
    List<TableName> known() {
        return Stream.concat(ownTables.stream(), otherSchemas.values().stream().flatMap(List::stream))
                .toList();
    }

    private List<TableName> matches(TableSpec spec) throws SQLException {
        TablePattern pattern = TablePattern.parse(spec.pattern());
        List<TableName> candidates = candidates(pattern);
        Set<TableName> serving =
                pattern.hasWildcard() ? CaptureTables.among(candidates, source, spec.isLive()) : Set.of();
        List<TableName> found = candidates.stream()
                .filter(pattern::matches)
                .filter(table -> !table.isDrovers() && !serving.contains(table))
                .toList();
        if (found.isEmpty()) {
            missing.add(new Refusal(spec.pattern(), "", notFound(spec, pattern, candidates)));
        } else if (!pattern.hasWildcard()) {
            return theOne(spec, pattern, found);
        } else if (pattern.name().equals(TableSpec.EVERY_TABLE)) {
            found.forEach(table -> wholeSchemas.add(table.schema()));
        }
        return found;
    }

    /** A pattern may name a schema that the default leaves out, such as another MySQL database. */
    private List<TableName> candidates(TablePattern pattern) throws SQLException {
        String schema = pattern.schema();
        if (schema == null || schema.contains("*") || ownSchemas.stream().anyMatch(schema::equalsIgnoreCase)) {
            return ownTables;
        }
        if (!otherSchemas.containsKey(schema)) {
            List<TableName> tables = source.tables(schema);
            otherSchemas.put(
                    schema, tables.isEmpty() ? source.tables(source.syntax().fold(schema)) : tables);
        }
        return Objects.requireNonNull(otherSchemas.get(schema));
    }

    /** Among several, the one in the default schema wins, and then the one that is spelled as written. */
    private List<TableName> theOne(TableSpec spec, TablePattern pattern, List<TableName> found) {
        String schema =
                Objects.requireNonNullElse(pattern.schema(), source.facts().schema());
        List<TableName> best = prefer(found, table -> table.schema().equals(schema));
        best = prefer(best, table -> table.name().equals(pattern.name()));
        if (best.size() == 1) {
            return best;
        }
        missing.add(new Refusal(
                spec.pattern(), "", spec.pattern() + " could mean any of " + best + ": write one in full."));
        return List.of();
    }

    private static List<TableName> prefer(List<TableName> tables, Predicate<TableName> test) {
        List<TableName> passing = tables.stream().filter(test).toList();
        return passing.isEmpty() ? tables : passing;
    }

    private String notFound(TableSpec spec, TablePattern pattern, List<TableName> candidates) {
        String where = source.label() + " (database " + source.facts().database() + ")";
        return Names.nearest(
                        pattern.name(), candidates.stream().map(TableName::name).toList())
                .map(nearest -> where + " has no table " + spec.pattern()
                        + " that this login can see: the nearest name is " + nearest + ".")
                .orElse(where + " shows this login no table for " + spec.pattern()
                        + ": check the database in the URL, and the login's rights.");
    }
}
