package io.drover.capture;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.dialect.Trigger;
import io.drover.model.TableName;
import io.drover.plan.CaptureTables;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the capture of one table has in a source, wherever renames and moves have taken it since.
 *
 * @param table as it is registered; or as it is called now, if it has triggers that no registration accounts for
 * @param shadow as the triggers name it
 * @param note what a person should know about the removal
 */
record Footprint(
        TableName table,
        TableName shadow,
        List<Trigger> triggers,
        List<String> triggerRemoval,
        List<String> tableRemoval,
        Optional<String> note) {

    /** Those of the chosen tables, which may go by their registered or their present names. */
    static List<Footprint> of(Database source, Set<TableName> chosen) throws SQLException {
        return new Finder(source, chosen).find();
    }

    /** Its triggers that a later survey has. */
    List<Trigger> triggersLeftIn(Survey later) {
        return Stream.concat(
                        ownTriggers(later, table, shadow),
                        triggers.stream().flatMap(trigger -> later.trigger(later.keyOf(trigger)).stream()))
                .distinct()
                .toList();
    }

    private static Stream<Trigger> ownTriggers(Survey survey, TableName table, TableName shadow) {
        return survey.triggersOf(table, shadow).stream().filter(trigger -> Capture.isOwn(trigger.name()));
    }

    private static final class Finder {
        private final Database source;
        private final Syntax syntax;
        private final Capture capture;
        private final Set<TableName> chosen;
        private final Survey survey;
        private final Set<TableName> registeredShadows;
        private final Set<Trigger> accountedFor = new HashSet<>();
        private final Set<TableName> droppedTables = new HashSet<>();

        /** The survey has each shadow table that is registered or usual, in each schema that it may have moved to. */
        Finder(Database source, Set<TableName> chosen) throws SQLException {
            this.source = source;
            this.syntax = source.syntax();
            this.capture = source.dialect().capture();
            this.chosen = chosen;
            Map<TableName, Registration> registrations = new Registry(source).read();
            this.registeredShadows =
                    registrations.values().stream().map(Registration::shadow).collect(Collectors.toSet());
            Survey triggers = Survey.everywhere(source, List.of(), List.of());
            Set<TableName> shadows = new HashSet<>();
            for (Registration it : registrations.values()) {
                shadows.addAll(placesOf(
                        it.shadow(),
                        ownTriggers(triggers, it.table(), it.shadow()).toList()));
            }
            chosen.stream()
                    .filter(table -> straysOf(triggers, table).findAny().isPresent())
                    .forEach(table -> shadows.add(CaptureTables.shadowOf(syntax, table)));
            this.survey = Survey.everywhere(
                    source,
                    registrations.keySet(),
                    shadows.stream()
                            .flatMap(shadow -> Stream.of(shadow, Installation.setAside(syntax, shadow)))
                            .toList());
        }

        List<Footprint> find() {
            List<Footprint> found = new ArrayList<>();
            for (Registration it : survey.registrations().values()) {
                List<Trigger> triggers = ownTriggers(survey, it.table(), it.shadow())
                        .filter(accountedFor::add)
                        .toList();
                if (chosen.contains(it.table()) || isChosenByNewName(it, triggers)) {
                    found.add(footprint(it.table(), it.shadow(), triggers, hiddenOf(it)));
                }
            }
            for (TableName table : chosen) {
                List<Trigger> strays =
                        straysOf(survey, table).filter(accountedFor::add).toList();
                if (!strays.isEmpty()) {
                    found.add(footprint(table, CaptureTables.shadowOf(syntax, table), strays, List.of()));
                }
            }
            return found;
        }

        /** Those on the table, and those on other tables that write its usual shadow table. */
        private Stream<Trigger> straysOf(Survey in, TableName table) {
            return Stream.concat(
                    in.triggersOn(table).stream(), ownTriggers(in, table, CaptureTables.shadowOf(syntax, table)));
        }

        private boolean isChosenByNewName(Registration it, List<Trigger> triggers) {
            return survey.table(it.table()).isEmpty()
                    && triggers.stream()
                            .anyMatch(trigger -> chosen.contains(trigger.table()) && capture.logsItsOwnTable(trigger));
        }

        /** Drops the registered triggers of the table's schema that the catalog does not show. */
        private List<String> hiddenOf(Registration it) {
            String prefix = survey.keyOf(it.table().schema(), "");
            return it.triggers().stream()
                    .filter(key -> survey.trigger(key).isEmpty() && key.startsWith(prefix))
                    .map(key -> key.substring(prefix.length()))
                    .filter(Capture::isOwn)
                    .flatMap(name -> capture.dropIfHidden(it.table().withName(name)).stream())
                    .toList();
        }

        /** Where it was made, and beside the table that its triggers are on now. */
        private List<TableName> placesOf(TableName shadow, Collection<Trigger> triggers) {
            return Stream.concat(
                            Stream.of(shadow),
                            triggers.stream()
                                    .filter(capture::logsItsOwnTable)
                                    .map(trigger ->
                                            new TableName(trigger.table().schema(), shadow.name()))
                                    .filter(place -> !registeredShadows.contains(place)))
                    .distinct()
                    .toList();
        }

        /** An adoption that was cut short may have left the hand-made table in its place, or aside. */
        private Footprint footprint(TableName table, TableName shadow, List<Trigger> triggers, List<String> hidden) {
            List<String> tableRemoval = new ArrayList<>();
            List<TableName> places = placesOf(shadow, triggers);
            for (TableName place : places) {
                if (!droppedTables.add(place)) {
                    continue;
                }
                if (survey.table(place)
                        .filter(it -> !Installation.isHandMade(it))
                        .isPresent()) {
                    tableRemoval.addAll(capture.dropShadow(place));
                }
                if (survey.hasGapTable(place)) {
                    tableRemoval.addAll(capture.dropShadow(Shadow.gapTable(syntax, place)));
                }
                survey.table(Installation.setAside(syntax, place))
                        .ifPresent(
                                aside -> tableRemoval.add(source.dialect().ddl().dropTable(aside.name())));
            }
            boolean isMissing =
                    places.stream().allMatch(place -> survey.table(place).isEmpty());
            return new Footprint(
                    table,
                    shadow,
                    triggers,
                    Stream.concat(triggers.stream().flatMap(trigger -> trigger.drop().stream()), hidden.stream())
                            .toList(),
                    tableRemoval,
                    isMissing
                            ? Optional.of("Its shadow table " + source.display(shadow)
                                    + " was not found: drop it yourself if it was renamed or moved.")
                            : Optional.empty());
        }
    }
}
