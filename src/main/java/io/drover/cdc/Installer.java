package io.drover.cdc;

import io.drover.apply.Breaker;
import io.drover.apply.JobReport;
import io.drover.apply.TableReport;
import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Server;
import io.drover.dialect.Shadow;
import io.drover.dialect.Trigger;
import io.drover.job.Job;
import io.drover.job.TablePattern;
import io.drover.model.Column;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.model.Values;
import io.drover.plan.CaptureTables;
import io.drover.state.Registration;
import io.drover.state.Registry;
import io.drover.state.Schedule;
import io.drover.state.StateRemoval;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code cdc install} and {@code uninstall}. */
public final class Installer {
    private final Database source;
    private final Capture capture;
    private final Registry registry;
    private final JobReport report;
    private final Consumer<String> teller;
    private final boolean dryRun;

    /** The teller gets what a person should see before it happens: the whole script, in a dry run. */
    public Installer(Database source, JobReport report, boolean dryRun, Consumer<String> teller) {
        this.source = source;
        this.capture = source.dialect().capture();
        this.registry = new Registry(source);
        this.report = report;
        this.teller = teller;
        this.dryRun = dryRun;
    }

    /** Installs for all of the job's tables, or for none if any is refused. */
    public void install(Job job, boolean adopt) throws SQLException {
        List<Chosen> chosen = distinct(job);
        Map<TableName, TableName> shadowNames = shadowNames(chosen);
        List<TableName> further = shadowNames.values().stream()
                .flatMap(name -> Stream.of(name, Installation.setAside(source.syntax(), name)))
                .toList();
        Survey survey = new Survey(source, shadowNames.keySet(), further);
        List<Shadow> shadows = new ArrayList<>();
        for (Chosen table : chosen) {
            attempt(
                    table.table(),
                    () -> shadows.add(
                            design(table, Objects.requireNonNull(shadowNames.get(table.table())), survey, adopt)));
        }
        Map<TableName, List<Trigger.Design>> designs = capture.design(source::query, shadows);
        Map<TableName, Installation> plans = new LinkedHashMap<>();
        for (Shadow shadow : shadows) {
            TableName table = shadow.table().name();
            attempt(
                    table,
                    () -> plans.put(table, new Installation(source, survey, shadow, Audit.designsOf(designs, shadow))));
        }
        if (report.result() == JobReport.Result.FAILED) {
            plans.keySet().forEach(table -> reportOf(table).end(TableReport.Outcome.SKIPPED));
            report.problem("Nothing was installed: mend that, or leave those tables out with --exclude.");
            return;
        }
        run(registry.creation());
        plans.forEach((table, plan) -> attempt(table, () -> carryOut(table, plan)));
        if (!dryRun) {
            Audit.mending(
                    source,
                    chosen.stream()
                            .filter(table -> reportOf(table.table()).outcome() != TableReport.Outcome.FAILED)
                            .toList());
        }
    }

    private List<Chosen> distinct(Job job) throws SQLException {
        Set<TableName> seen = new HashSet<>();
        return Chosen.of(job, source, report).stream()
                .filter(table -> seen.add(table.table()))
                .toList();
    }

    /** A hand-made one may be spelled in another letter case. */
    private Map<TableName, TableName> shadowNames(List<Chosen> chosen) throws SQLException {
        Map<String, List<TableName>> bySchema = new HashMap<>();
        Map<TableName, TableName> names = new LinkedHashMap<>();
        for (Chosen it : chosen) {
            String schema = it.table().schema();
            if (!bySchema.containsKey(schema)) {
                bySchema.put(schema, source.tables(schema));
            }
            List<TableName> tables = Objects.requireNonNull(bySchema.get(schema));
            TableName usual = CaptureTables.shadowOf(source.syntax(), it.table());
            boolean hasTwin = tables.stream()
                            .filter(table ->
                                    table.name().equalsIgnoreCase(it.table().name()))
                            .count()
                    > 1;
            names.put(
                    it.table(),
                    hasTwin
                            ? usual
                            : Names.find(tables, TableName::name, usual.name()).orElse(usual));
        }
        return names;
    }

    private Shadow design(Chosen chosen, TableName name, Survey survey, boolean adopt) throws SQLException {
        Table table = survey.table(chosen.table())
                .orElseThrow(() -> new DroverException("It was dropped just now: run the command again."));
        Optional<Registration> before = survey.registration(chosen.table());
        Optional<Table> handMade = survey.table(name).filter(Installation::isHandMade);
        if (handMade.isPresent() && !adopt) {
            throw new DroverException(source.display(name)
                    + " exists, and Drover did not make it: pass --adopt to take it over, or rename it.");
        }
        List<String> inUse = before.map(Registration::key)
                .orElseGet(() -> handMade.stream()
                        .flatMap(it -> it.columnNames().stream())
                        .filter(column -> !Shadow.OWN_COLUMNS.contains(Names.lower(column))
                                && table.findColumn(column).isPresent())
                        .toList());
        // Another job may count on the images.
        boolean images =
                chosen.options().images() || before.map(Registration::images).orElse(false);
        Shadow shadow = new Shadow(
                table, name, CaptureKey.of(table, chosen.spec().sync().key(), inUse, capture), images);
        for (Server.Finding finding : source.get(connection -> capture.check(connection, shadow))) {
            if (finding.blocking()) {
                throw new DroverException(finding.message());
            }
            reportOf(table.name()).note(finding.message());
        }
        if (table.primaryKey().isEmpty()) {
            reportOf(table.name())
                    .note("It has no primary key, so changes are recorded by "
                            + shadow.key().stream().map(Column::name).collect(Collectors.joining(", "))
                            + ". Uninstall before dropping or renaming one of these.");
        }
        return shadow;
    }

    private void carryOut(TableName table, Installation plan) throws SQLException {
        for (Trigger trigger : plan.replaced()) {
            String line = Values.printable("Replacing the trigger " + trigger.name() + " on "
                    + source.display(trigger.table()) + ", which reads:");
            Stream.concat(Stream.of(line), trigger.body().lines().map(text -> "    " + text))
                    .forEach(text -> teller.accept(dryRun ? "-- " + text : text));
            reportOf(table)
                    .note("The first drain compares its target with it, since hand-made triggers miss old keys.");
        }
        run(plan.statements());
        reportOf(table).end(plan.statements().isEmpty() ? TableReport.Outcome.SKIPPED : TableReport.Outcome.DONE);
    }

    /** Removes the capture of the job's tables, or only one consumer's place in it. The last table takes all with it. */
    public void uninstall(Job job, @Nullable String consumer) throws SQLException {
        List<TableName> tables = new Registry(source)
                .read().keySet().stream().filter(table -> isNamed(job, table)).toList();
        Survey survey = new Survey(source, tables, List.of());
        Schedule schedule = new Schedule(source);
        Map<TableName, List<Schedule.Entry>> entries = schedule.read(tables);
        for (TableName table : tables) {
            List<Schedule.Entry> leaving = entries.getOrDefault(table, List.of()).stream()
                    .filter(entry -> consumer == null || entry.consumer().equals(consumer))
                    .toList();
            attempt(table, () -> {
                run(StateRemoval.of(
                        source,
                        leaving.stream()
                                .map(entry -> Sinks.seatOf(source, entry.table(), entry.consumer()))
                                .toList()));
                run(
                        consumer == null
                                ? removal(survey, survey.registration(table).orElseThrow())
                                : leaving.stream().map(schedule::deletion).toList());
                reportOf(table)
                        .end(
                                consumer != null && leaving.isEmpty()
                                        ? TableReport.Outcome.SKIPPED
                                        : TableReport.Outcome.DONE);
            });
        }
        if (consumer != null
                && report.tables().stream().allMatch(table -> table.outcome() == TableReport.Outcome.SKIPPED)) {
            throw new ConfigException("No table has the consumer " + consumer + ": \"drover cdc status\" lists them.");
        }
        if (consumer == null
                && report.result() != JobReport.Result.FAILED
                && tables.size() == survey.registrations().size()) {
            run(registry.removal());
            run(tables.isEmpty() ? List.of() : StateRemoval.ofUnusedTables(source));
        }
    }

    /** By the patterns alone, since the table itself may be gone. */
    private boolean isNamed(Job job, TableName table) {
        return job.tables().stream()
                        .anyMatch(spec -> TablePattern.parse(spec.pattern()).matches(table))
                && job.exclude().stream()
                        .noneMatch(pattern -> TablePattern.parse(pattern).matches(table));
    }

    private List<String> removal(Survey survey, Registration it) {
        List<String> statements = new ArrayList<>();
        boolean isOwn =
                survey.table(it.shadow()).filter(Installation::isHandMade).isEmpty();
        Stream.concat(
                        it.triggers().stream().flatMap(key -> survey.trigger(key).stream()),
                        survey.writingTo(it.shadow()).stream())
                .filter(trigger -> Capture.isOwn(trigger.name()))
                .distinct()
                .forEach(trigger -> statements.addAll(trigger.drop()));
        if (isOwn && survey.table(it.shadow()).isPresent()) {
            statements.addAll(capture.dropShadow(it.shadow()));
        }
        statements.addAll(registry.deletion(it.table()));
        return statements;
    }

    private void run(List<String> statements) throws SQLException {
        if (dryRun) {
            statements.forEach(statement -> teller.accept(capture.inScript(statement)));
        } else {
            PatientDdl.run(source, statements);
        }
    }

    private void attempt(TableName table, Breaker.Step step) {
        try {
            step.run();
        } catch (SQLException | DroverException e) {
            reportOf(table).fail(Failures.sentence(e));
        }
    }

    private TableReport reportOf(TableName table) {
        return report.table(source.display(table), "", 0);
    }
}
