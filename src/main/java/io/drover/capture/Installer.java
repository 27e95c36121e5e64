package io.drover.capture;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Restrictions;
import io.drover.dialect.Server;
import io.drover.dialect.Shadow;
import io.drover.dialect.Trigger;
import io.drover.job.Job;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.plan.CaptureTables;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code cdc install}. */
public final class Installer {
    private final Database source;
    private final Capture capture;
    private final Alterations work;
    private final boolean acceptsRisk;

    /** With {@code acceptsRisk} it goes ahead though it could not rule out that triggers break the application. */
    public Installer(Alterations work, boolean acceptsRisk) {
        this.acceptsRisk = acceptsRisk;
        this.source = work.source();
        this.capture = source.dialect().capture();
        this.work = work;
    }

    /** Installs for all tables of these jobs, which share the source, or for none if any is refused or fails. */
    public void install(List<Job> jobs, boolean adopt) throws SQLException {
        List<Chosen> chosen = mostDemanding(jobs);
        Map<TableName, TableName> shadowNames = shadowNames(chosen);
        Survey before = survey(shadowNames);
        Map<TableName, Installation> plans = plan(chosen, shadowNames, before, adopt);
        if (work.hasFailed()) {
            plans.keySet().forEach(table -> work.reportOf(table).end(TableReport.Outcome.SKIPPED));
            work.report().problem("Nothing was installed: mend that, or leave those tables out with --exclude.");
            return;
        }
        plans.forEach(this::listReplaced);
        List<TableName> begun = new ArrayList<>();
        try {
            carryOut(plans, begun);
        } catch (SQLException | DroverException e) {
            if (Database.isUnreachable(e) || e instanceof JobRun.Stopped) {
                throw e;
            }
            work.report().fail(Failures.sentence(e));
        }
        if (work.hasFailed()) {
            plans.keySet().stream()
                    .filter(table -> !begun.contains(table))
                    .forEach(table -> work.reportOf(table).end(TableReport.Outcome.SKIPPED));
            shadowNames.keySet().retainAll(begun);
            new InstallRollback(work, before, survey(shadowNames)).run(shadowNames);
        } else if (!work.isDryRun()) {
            Audit.mending(source, chosen);
        }
    }

    /** Stops at the first table that fails, since the transaction that blocks it would often block the next too. */
    private void carryOut(Map<TableName, Installation> plans, List<TableName> begun) throws SQLException {
        work.run(new Registry(source).creation());
        for (var plan : plans.entrySet()) {
            begun.add(plan.getKey());
            work.carryOut(plan.getKey(), plan.getValue().statements());
            if (work.hasFailed()) {
                return;
            }
        }
        if (plans.values().stream().anyMatch(plan -> !plan.statements().isEmpty())) {
            work.run(new Registry(source).sharing());
            capture.installNotes().forEach(work.report()::note);
        }
    }

    private Survey survey(Map<TableName, TableName> shadowNames) throws SQLException {
        return Survey.everywhere(
                source,
                shadowNames.keySet(),
                shadowNames.values().stream()
                        .flatMap(name -> Stream.of(name, Installation.setAside(source.syntax(), name)))
                        .toList());
    }

    /** Each table once: as a job that wants images has it, or else one that names a key. */
    private List<Chosen> mostDemanding(List<Job> jobs) throws SQLException {
        Comparator<Chosen> demands = Comparator.comparing(
                        (Chosen it) -> it.options().images())
                .thenComparing(it -> !it.spec().sync().key().isEmpty());
        Map<TableName, Chosen> tables = new LinkedHashMap<>();
        for (Job job : jobs) {
            Chosen.of(job, source, work.report())
                    .forEach(it -> tables.merge(it.table(), it, BinaryOperator.maxBy(demands)));
        }
        return List.copyOf(tables.values());
    }

    private Map<TableName, Installation> plan(
            List<Chosen> chosen, Map<TableName, TableName> shadowNames, Survey survey, boolean adopt)
            throws SQLException {
        Restrictions restrictions = source.dialect().catalog().restrictions(source::query);
        List<Shadow> shadows = new ArrayList<>();
        for (Chosen it : chosen) {
            Table table = survey.table(it.table()).orElse(null);
            TableName shadow = Objects.requireNonNull(shadowNames.get(it.table()));
            if (table == null) {
                work.reportOf(it.table()).problem(Audit.GONE);
                work.reportOf(it.table()).end(TableReport.Outcome.SKIPPED);
            } else {
                work.attempt(it.table(), () -> {
                    it.check(restrictions);
                    shadows.add(design(it, table, shadow, survey, adopt));
                });
            }
        }
        Map<TableName, List<Trigger.Design>> designs = capture.design(source::query, shadows);
        Map<TableName, Installation> plans = new LinkedHashMap<>();
        Set<Trigger> accountedFor = shadows.stream()
                .flatMap(shadow -> survey.triggersOf(shadow.table().name(), shadow.name()).stream())
                .collect(Collectors.toSet());
        for (Shadow shadow : shadows) {
            TableName table = shadow.table().name();
            List<Trigger> strays = survey.triggersOn(table).stream()
                    .filter(trigger -> !accountedFor.contains(trigger))
                    .toList();
            work.attempt(
                    table,
                    () -> plans.put(
                            table, new Installation(source, survey, shadow, Audit.designsOf(designs, shadow), strays)));
        }
        return plans;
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

    private Shadow design(Chosen chosen, Table table, TableName name, Survey survey, boolean adopt)
            throws SQLException {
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
                table, name, CaptureKey.of(table, chosen.spec().keyWithoutConstants(), inUse, capture), images);
        for (Server.Finding finding : source.get(connection -> capture.check(connection, shadow))) {
            if (finding.blocking()) {
                throw new DroverException(finding.message());
            }
            work.reportOf(table.name()).note(finding.message());
        }
        checkHazards(table.name());
        if (table.primaryKey().isEmpty()) {
            work.reportOf(table.name())
                    .note("It has no primary key, so changes are recorded by "
                            + shadow.key().stream().map(Column::name).collect(Collectors.joining(", "))
                            + ". Capture stops if one of these is dropped or renamed.");
        }
        return shadow;
    }

    private void checkHazards(TableName table) throws SQLException {
        List<Capture.Hazard> hazards = capture.hazards(source::query, table);
        hazards.stream().filter(Capture.Hazard::isCertain).findFirst().ifPresent(hazard -> {
            throw new DroverException(hazard.message());
        });
        for (Capture.Hazard doubt : hazards) {
            if (!acceptsRisk) {
                throw new DroverException(doubt.message()
                        + ", or test the application with the triggers on a copy and then pass --accept-risk.");
            }
            work.reportOf(table).note(doubt.message() + ".");
        }
    }

    private void listReplaced(TableName table, Installation plan) {
        for (Trigger trigger : plan.replaced()) {
            work.remark("Replacing the trigger " + trigger.name() + " on " + source.display(trigger.table())
                    + ", which reads:");
            trigger.body().strip().lines().forEach(line -> work.remark("    " + line.replace("\t", "    ")));
            work.reportOf(table)
                    .note("The first drain compares its target with it, since hand-made triggers miss old keys.");
        }
    }
}
