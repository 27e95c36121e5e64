package io.drover.dialect.mysql;

import io.drover.dialect.Syntax;
import io.drover.dialect.mysql.CascadeLinks.Link;
import io.drover.model.Column;
import io.drover.model.ForeignKey.Action;
import io.drover.model.Kind;
import io.drover.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The ways in which deleting or updating one table's row reaches a captured table. Paths that do the same to a table
 * at the same level share a visit, so diamonds and cycles add to the size of the walk rather than multiply it.
 */
final class Cascade {

    /** InnoDB fails a statement whose cascade goes deeper. */
    private static final int DEEPEST = 15;

    private static final String NULL = "NULL";

    /**
     * What happens to a table's rows so many foreign keys from the start.
     *
     * @param writes for an update, the value that each column may get, as SQL for a trigger on the first table
     * @param barred the tables that were updated on the way and that a cycle leads back to. InnoDB refuses to update
     *     one again
     */
    record Visit(TableName table, int level, boolean deleted, Map<String, String> writes, Set<TableName> barred) {}

    record Step(Link link, Visit to) {}

    private final List<Link> links;
    private final TableName captured;
    private final Visit start;
    private final Map<Visit, List<Step>> steps = new HashMap<>();

    Cascade(Syntax syntax, List<Link> links, TableName captured, TableName ancestor, boolean deleted) {
        this.links = links;
        this.captured = captured;
        Map<String, String> writes = new TreeMap<>();
        links.stream()
                .filter(link -> !deleted && link.parent().equals(ancestor))
                .flatMap(link -> link.parentColumns().stream())
                .forEach(column -> writes.put(column.name(), "NEW." + syntax.quote(column.name())));
        this.start = visit(ancestor, 0, deleted, writes, Set.of());
    }

    /** All that lie on a way to the captured table, level by level from the start. */
    List<Visit> visits() {
        List<Visit> visits = new ArrayList<>(List.of(start));
        for (int i = 0; i < visits.size(); i++) {
            for (Step step : stepsFrom(visits.get(i))) {
                if (!visits.contains(step.to())) {
                    visits.add(step.to());
                }
            }
        }
        return visits;
    }

    /** Those that arrive at the captured table or lead on to it. */
    List<Step> stepsFrom(Visit visit) {
        List<Step> useful = steps.get(visit);
        if (useful == null) {
            useful = links.stream()
                    .filter(link -> link.parent().equals(visit.table()) && visit.level() < DEEPEST)
                    .flatMap(link -> follow(visit, link).map(to -> new Step(link, to)).stream())
                    .filter(step -> step.to().table().equals(captured)
                            || !stepsFrom(step.to()).isEmpty())
                    .toList();
            steps.put(visit, useful);
        }
        return useful;
    }

    private Optional<Visit> follow(Visit from, Link link) {
        Action action = from.deleted() ? link.onDelete() : link.onUpdate();
        boolean fires = from.deleted()
                || (!from.barred().contains(link.child())
                        && link.parentColumns().stream()
                                .anyMatch(column -> from.writes().containsKey(column.name())));
        if (action == Action.NO_ACTION || !fires) {
            return Optional.empty();
        }
        Map<String, String> writes = new TreeMap<>();
        for (int i = 0; i < link.columns().size(); i++) {
            Column parent = link.parentColumns().get(i);
            Column child = link.columns().get(i);
            String value = from.writes().get(parent.name());
            if (action == Action.SET_NULL) {
                writes.put(child.name(), NULL);
            } else if (value != null) {
                writes.put(child.name(), repadded(value, parent, child));
            }
        }
        boolean deleted = from.deleted() && action == Action.CASCADE;
        return Optional.of(visit(link.child(), from.level() + 1, deleted, writes, from.barred()));
    }

    private Visit visit(
            TableName table, int level, boolean deleted, Map<String, String> writes, Set<TableName> updated) {
        Set<TableName> barred = new HashSet<>(updated);
        if (!deleted) {
            barred.add(table);
            barred.retainAll(below(table, new HashSet<>()));
        }
        return new Visit(table, level, deleted, writes, barred);
    }

    private Set<TableName> below(TableName table, Set<TableName> found) {
        for (Link link : links) {
            if (link.parent().equals(table) && found.add(link.child())) {
                below(link.child(), found);
            }
        }
        return found;
    }

    /** InnoDB copies a value as it is stored, and pads a {@code char(n)} to n of its narrowest characters. */
    private static String repadded(String value, Column parent, Column child) {
        if (value.equals(NULL)
                || parent.kind() != Kind.TEXT
                || parent.type().fixed() == child.type().fixed()) {
            return value;
        }
        return child.type().fixed()
                ? "RTRIM(" + value + ")"
                : "CONCAT(%1$s, SPACE(%2$s - LENGTH(%1$s) DIV LENGTH(CONVERT(' ' USING %3$s))))"
                        .formatted(
                                value, parent.type().size(), Storage.of(parent).charset());
    }
}
