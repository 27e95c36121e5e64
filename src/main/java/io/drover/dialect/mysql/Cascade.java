package io.drover.dialect.mysql;

import io.drover.dialect.Syntax;
import io.drover.dialect.mysql.CascadeLinks.Link;
import io.drover.model.Column;
import io.drover.model.ForeignKey.Action;
import io.drover.model.Kind;
import io.drover.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The ways in which deleting or updating one table's row reaches a captured table. Paths that do the same to a table
 * at the same level share a visit, so diamonds and cycles add to the size of the walk rather than multiply it.
 */
final class Cascade {

    /** InnoDB fails a statement whose cascade goes deeper. */
    private static final int DEEPEST = 15;

    /**
     * What happens to a table's rows so many foreign keys from the start.
     *
     * @param writes for an update, the value that each column may get, as SQL for a trigger on the first table
     */
    record Visit(TableName table, int level, boolean deleted, Map<String, String> writes) {}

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
        this.start = new Visit(ancestor, 0, deleted, writes);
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

    private static Optional<Visit> follow(Visit from, Link link) {
        Action action = from.deleted() ? link.onDelete() : link.onUpdate();
        // InnoDB refuses an update that would cascade to its own table.
        boolean fires = from.deleted()
                || (!link.child().equals(from.table())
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
                writes.put(child.name(), "NULL");
            } else if (value != null) {
                writes.put(child.name(), repadded(value, parent, child));
            }
        }
        boolean deleted = from.deleted() && action == Action.CASCADE;
        return Optional.of(new Visit(link.child(), from.level() + 1, deleted, writes));
    }

    /** InnoDB copies a value as it is stored, and pads a {@code char(n)} to n of its narrowest characters. */
    private static String repadded(String value, Column parent, Column child) {
        if (parent.kind() != Kind.TEXT || parent.type().fixed() == child.type().fixed()) {
            return value;
        }
        return child.type().fixed()
                ? "RTRIM(" + value + ")"
                : "CONCAT(%1$s, SPACE(%2$s - LENGTH(%1$s) DIV LENGTH(CONVERT(' ' USING %3$s))))"
                        .formatted(
                                value, parent.type().size(), Storage.of(parent).charset());
    }
}
