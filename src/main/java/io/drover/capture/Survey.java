package io.drover.capture;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.dialect.Trigger;
import io.drover.model.ForeignKey;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.GapTables;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a source has for some tables at one moment, read in a few queries however many they are. */
final class Survey {
    private final Database source;
    private final Map<TableName, Registration> registrations;
    private final Map<TableName, Table> tables;
    private final List<Trigger> triggers;
    private final Map<String, Trigger> ownTriggers = new HashMap<>();
    private final Set<TableName> gapTables;

    /** The further tables are described too. A table whose triggers have recorded a gap has a broken fingerprint. */
    Survey(Database source, Collection<TableName> names, Collection<TableName> further) throws SQLException {
        this(source, names, further, Set.of());
        Set<TableName> withGaps = new GapTables(source).withRows(gapTables);
        registrations.replaceAll((table, it) ->
                withGaps.contains(gapTableOf(it.shadow())) ? it.withFingerprint(Registration.BROKEN, it.gaps()) : it);
    }

    private Survey(Database source, Collection<TableName> names, Collection<TableName> further, Set<String> schemas)
            throws SQLException {
        this.source = source;
        this.registrations = new Registry(source).read();
        Set<TableName> shadows = new HashSet<>(further);
        names.stream().map(registrations::get).filter(Objects::nonNull).forEach(it -> shadows.add(it.shadow()));
        Set<TableName> wanted = new HashSet<>(names);
        wanted.addAll(shadows);
        this.tables = source.describe(wanted);
        this.gapTables = new GapTables(source)
                .existing(shadows.stream().map(this::gapTableOf).toList());
        Set<String> searched = schemasAround(wanted);
        searched.addAll(schemas);
        this.triggers =
                searched.isEmpty() ? List.of() : source.dialect().capture().triggers(source::query, searched);
        triggers.forEach(trigger -> ownTriggers.put(keyOf(trigger), trigger));
    }

    /** For changing what is installed. It has Drover's triggers in every schema, and reads no row of a gap table. */
    static Survey everywhere(Database source, Collection<TableName> names, Collection<TableName> further)
            throws SQLException {
        return new Survey(source, names, further, source.dialect().capture().schemasWithTriggers(source::query));
    }

    /** A trigger may stand on a table from which a cascade arrives, however far up. */
    private Set<String> schemasAround(Set<TableName> names) throws SQLException {
        Set<TableName> seen = new HashSet<>(names);
        Set<String> schemas = names.stream().map(TableName::schema).collect(Collectors.toCollection(TreeSet::new));
        for (Collection<Table> children = tables.values(); !children.isEmpty(); ) {
            List<TableName> parents = children.stream()
                    .flatMap(table -> table.foreignKeys().stream())
                    .filter(key -> key.onDelete() != ForeignKey.Action.NO_ACTION
                            || key.onUpdate() != ForeignKey.Action.NO_ACTION)
                    .map(ForeignKey::parent)
                    .filter(seen::add)
                    .toList();
            parents.forEach(parent -> schemas.add(parent.schema()));
            children = source.describe(parents).values();
        }
        return schemas;
    }

    /** How the registry names a trigger. */
    String keyOf(String schema, String trigger) {
        return source.display(new TableName(schema, trigger));
    }

    String keyOf(Trigger trigger) {
        return keyOf(trigger.table().schema(), trigger.name());
    }

    List<String> keysOf(List<Trigger.Design> designs) {
        return designs.stream()
                .map(design -> keyOf(design.table().schema(), design.name()))
                .toList();
    }

    Map<TableName, Registration> registrations() {
        return registrations;
    }

    Optional<Registration> registration(TableName table) {
        return Optional.ofNullable(registrations.get(table));
    }

    Optional<Table> table(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    Optional<Trigger> trigger(String key) {
        return Optional.ofNullable(ownTriggers.get(key));
    }

    TableName gapTableOf(TableName shadow) {
        return Shadow.gapTable(source.syntax(), shadow);
    }

    boolean hasGapTable(TableName shadow) {
        return gapTables.contains(gapTableOf(shadow));
    }

    /** Drover's triggers that log the changes of the table that they are on, whatever it was called when they were made. */
    List<Trigger> triggersOn(TableName table) {
        return triggers.stream()
                .filter(trigger -> trigger.table().equals(table)
                        && Capture.isOwn(trigger.name())
                        && source.dialect().capture().logsItsOwnTable(trigger))
                .toList();
    }

    /** What a job should say if any of its tables has triggers of an earlier release. */
    Optional<String> renewalAdvice(List<Captured> captured) {
        List<String> names = captured.stream()
                .filter(table -> hasFormerTriggers(table.registration()))
                .map(table -> source.display(table.name()))
                .distinct()
                .toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of("The triggers of " + String.join(", ", names)
                        + " are from an earlier release, and should be renewed: run \"drover cdc install\"."
                        + " Until then a rename or a restore can make the application's writes fail.");
    }

    /** Whether a table's triggers are those of an earlier release, which record no gaps. */
    private boolean hasFormerTriggers(Registration it) {
        String gapTable = gapTableOf(it.shadow()).name();
        return loggingFor(it)
                .anyMatch(trigger -> trigger.body().isBlank()
                        ? !hasGapTable(it.shadow())
                        : !trigger.body().contains(gapTable));
    }

    /** Whether the registered triggers are these, or former ones that log the same, which only an install renews. */
    boolean logsAs(Shadow shadow, List<Trigger.Design> designs) {
        Registration it = registration(shadow.table().name()).orElseThrow();
        if (it.triggers().equals(keysOf(designs))) {
            return true;
        }
        List<Trigger> present = loggingFor(it).toList();
        List<Trigger.Design> wanted = designs.stream()
                .filter(design -> !design.table().equals(gapTableOf(it.shadow())))
                .toList();
        return hasFormerTriggers(it)
                && present.size() == wanted.size()
                && IntStream.range(0, wanted.size()).allMatch(i -> logsAlike(present.get(i), wanted.get(i), shadow));
    }

    private boolean logsAlike(Trigger former, Trigger.Design design, Shadow shadow) {
        return former.isOn(design.table())
                && (former.body().isBlank() || source.dialect().capture().logsAlike(former, design, shadow));
    }

    /** The registered triggers, but for one on the gap table, which logs nothing itself. */
    Stream<Trigger> loggingFor(Registration it) {
        return registeredFor(it).filter(trigger -> !trigger.isOn(gapTableOf(it.shadow())));
    }

    private Stream<Trigger> registeredFor(Registration it) {
        return it.triggers().stream().flatMap(key -> trigger(key).stream());
    }

    /** The triggers that are registered for a table, and all others that write to its shadow table. */
    List<Trigger> triggersOf(TableName table, TableName shadow) {
        Stream<Trigger> registered = registration(table).stream().flatMap(this::registeredFor);
        return Stream.concat(writingTo(shadow).stream(), registered).distinct().toList();
    }

    /** The triggers, whoever made them, whose text names a shadow table or its gap table. */
    private List<Trigger> writingTo(TableName shadow) {
        Syntax syntax = source.syntax();
        String name = Names.lower(shadow.name());
        String quoted = Names.lower(syntax.quote(shadow.name()));
        Pattern word = Pattern.compile("(?<![\\p{L}\\p{N}_$#])" + Pattern.quote(name) + "(?![\\p{L}\\p{N}_$#-])");
        String qualified = syntax.quote(shadow);
        String qualifiedGaps = syntax.quote(gapTableOf(shadow));
        Pattern gapsBeside = Pattern.compile(
                "(?<!\\.)" + Pattern.quote(syntax.quote(gapTableOf(shadow).name())));
        return triggers.stream()
                .filter(trigger -> {
                    String body = trigger.body();
                    boolean isBeside = trigger.table().schema().equals(shadow.schema());
                    return Capture.isOwn(trigger.name())
                            ? body.contains(qualified)
                                    || body.contains(qualifiedGaps)
                                    || (isBeside && gapsBeside.matcher(body).find())
                            : isBeside
                                    && (Names.lower(body).contains(quoted)
                                            || word.matcher(Names.lower(body)).find());
                })
                .toList();
    }
}
