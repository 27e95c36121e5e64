package io.drover.capture;

import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Shadow;
import io.drover.dialect.Syntax;
import io.drover.dialect.Trigger;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The statements that take one table from what it has to the capture that it should have. Each can be the last to run. */
final class Installation {
    private final Database source;
    private final Syntax syntax;
    private final Capture capture;
    private final Ddl ddl;
    private final Registry registry;
    private final Survey survey;
    private final Shadow shadow;
    private final List<String> statements = new ArrayList<>();
    private final List<Trigger> replaced = new ArrayList<>();
    private final Set<Trigger> dropped = new HashSet<>();

    /** The survey has the shadow table, and {@link #setAside}. */
    Installation(Database source, Survey survey, Shadow shadow, List<Trigger.Design> designs) {
        this(source, survey, shadow, designs, List.of());
    }

    /** It also drops the strays: triggers that the table has kept from when it had another name. */
    Installation(Database source, Survey survey, Shadow shadow, List<Trigger.Design> designs, List<Trigger> strays) {
        this.source = source;
        this.syntax = source.syntax();
        this.capture = source.dialect().capture();
        this.ddl = source.dialect().ddl();
        this.registry = new Registry(source);
        this.survey = survey;
        this.shadow = shadow;
        plan(designs, strays);
    }

    /** Where the rows of a former shadow table stand while a new one is made. */
    static TableName setAside(Syntax syntax, TableName shadow) {
        return shadow.withName(syntax.fold("drover_" + Names.digest(shadow.name(), 12) + "_adopted"));
    }

    static boolean isHandMade(Table shadow) {
        return shadow.findColumn(Shadow.BATCH).isEmpty();
    }

    /** None if all is as it should be. */
    List<String> statements() {
        return statements;
    }

    /** The hand-made triggers that go. */
    List<Trigger> replaced() {
        return replaced;
    }

    private void plan(List<Trigger.Design> designs, List<Trigger> strays) {
        TableName table = shadow.table().name();
        Registration before = survey.registration(table).orElse(null);
        Table stored = survey.table(shadow.name()).orElse(null);
        Table aside = survey.table(setAside(syntax, shadow.name())).orElse(null);
        boolean handMade = stored != null && isHandMade(stored);
        Registration after = new Registration(
                table,
                shadow.name(),
                shadow.key().stream().map(Column::name).toList(),
                shadow.images(),
                UUID.randomUUID().toString().replace("-", ""),
                handMade,
                survey.keysOf(designs),
                "",
                0);
        boolean hasSameKey =
                stored != null && !handMade && before != null && before.key().equals(after.key());
        List<Trigger> present = survey.triggersOf(table, shadow.name());

        strays.forEach(this::drop);
        if (hasSameKey) {
            // The table is altered in place, so that its triggers log until their successors do.
            statements.addAll(mending(source, shadow, Objects.requireNonNull(stored)));
            statements.addAll(shadow.images() ? capture.allowImages(stored, source.dialect()) : List.of());
        } else {
            // No trigger may write to a table that is about to go.
            present.forEach(this::drop);
            if (handMade) {
                statements.addAll(ddl.rename(List.of(new Ddl.Rename(shadow.name(), setAside(syntax, shadow.name())))));
            } else if (stored != null) {
                statements.addAll(capture.dropShadow(shadow.name()));
            }
            statements.addAll(capture.createShadow(shadow, capture.columns(shadow)));
        }
        if (handMade || aside != null) {
            keepPendingRows(handMade ? Objects.requireNonNull(stored) : Objects.requireNonNull(aside));
        }
        if (!survey.hasGapTable(shadow.name())) {
            statements.addAll(capture.createGapTable(shadow, source.dialect().types()));
        }
        if (!statements.isEmpty()
                || before == null
                || !before.triggers().equals(after.triggers())
                || designs.stream().anyMatch(Trigger.Design::needsRepair)) {
            statements.addAll(capture.share(shadow));
        }
        List<String> repairs = new ArrayList<>();
        for (Trigger.Design design : designs) {
            Optional<Trigger> same = survey.trigger(survey.keyOf(design.table().schema(), design.name()));
            // A table that was renamed has taken its triggers along, under the names that its successor needs.
            same.filter(trigger -> !trigger.enabled() || !trigger.isOn(design.table()))
                    .ifPresent(this::drop);
            if (same.isEmpty() || dropped.contains(same.get())) {
                statements.addAll(design.create());
            } else {
                repairs.addAll(design.repair());
            }
        }
        if (before == null) {
            statements.add(0, registry.insertion(after));
        } else if (!statements.isEmpty() || !before.triggers().equals(after.triggers())) {
            statements.add(0, registry.breakage(table));
            statements.add(registry.redefinition(after));
        }
        // These follow the registration, since a consumer's audit repairs a trigger to what is registered.
        statements.addAll(repairs);
        present.stream()
                .filter(trigger -> !after.triggers().contains(survey.keyOf(trigger)))
                .forEach(this::drop);
    }

    private void drop(Trigger trigger) {
        if (dropped.add(trigger)) {
            statements.addAll(trigger.drop());
            if (!Capture.isOwn(trigger.name())) {
                replaced.add(trigger);
            }
        }
    }

    /** Adds the columns that a shadow table lacks, and gives others the type that they need now. */
    static List<String> mending(Database source, Shadow shadow, Table stored) {
        Ddl ddl = source.dialect().ddl();
        List<String> statements = new ArrayList<>();
        for (Column wanted : source.dialect().capture().columns(shadow)) {
            Column present = stored.findColumn(wanted.name()).orElse(null);
            if (present == null) {
                statements.add(ddl.addColumn(stored.name(), wanted));
            } else if (!Declarations.holds(present.type(), wanted.type())) {
                statements.addAll(ddl.alterColumn(stored, present, wanted));
            } else {
                statements.addAll(source.dialect().capture().recode(stored, present, wanted));
            }
        }
        return statements;
    }

    private void keepPendingRows(Table former) {
        List<String> from = new ArrayList<>();
        List<String> into = new ArrayList<>();
        for (Column column : shadow.key()) {
            from.add(
                    syntax.quote(required(former, Shadow.nameOf(syntax, column)).name()));
            into.add(Shadow.nameOf(syntax, column));
        }
        // Any letter but I and D says no more than that the row should be read.
        from.add("CASE UPPER("
                + syntax.quote(required(former, Shadow.OPERATION).name())
                + ") WHEN 'I' THEN 'I' WHEN 'D' THEN 'D' ELSE 'U' END");
        into.add(syntax.fold(Shadow.OPERATION));
        former.findColumn(Shadow.TIME)
                .filter(time -> time.kind() == Kind.TIMESTAMP || time.kind().isMoment())
                .ifPresent(time -> {
                    from.add("COALESCE(" + syntax.quote(time.name()) + ", CURRENT_TIMESTAMP)");
                    into.add(syntax.fold(Shadow.TIME));
                });
        TableName aside = setAside(syntax, shadow.name());
        statements.add("INSERT INTO " + syntax.quote(shadow.name()) + " (" + syntax.quoteAll(into) + ") SELECT "
                + String.join(", ", from) + " FROM " + syntax.quote(aside));
        statements.add(ddl.dropTable(aside));
    }

    private Column required(Table former, String name) {
        return former.findColumn(name)
                .orElseThrow(
                        () -> new DroverException(
                                source.display(shadow.name()) + " has no column " + name
                                        + ", so it cannot be adopted: give its column for that purpose this name, or rename the table."));
    }
}
