package io.drover.capture;

import io.drover.apply.TableReport;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Sql;
import io.drover.job.Job;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.plan.CaptureTables;
import io.drover.state.Registration;
import io.drover.state.Registry;
import io.drover.state.Schedule;
import io.drover.state.StateRemoval;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code cdc uninstall}. */
public final class Uninstaller {
    private final Database source;
    private final Registry registry;
    private final Schedule schedule;
    private final Alterations work;
    private final @Nullable Supplier<Database> state;

    public Uninstaller(Alterations work) {
        this(work, null);
    }

    /** The state database is where routes keep their logs, if not in the source. */
    public Uninstaller(Alterations work, @Nullable Supplier<Database> state) {
        this.state = state;
        this.source = work.source();
        this.registry = new Registry(source);
        this.schedule = new Schedule(source);
        this.work = work;
    }

    /**
     * Removes the capture of the tables of these jobs, which share the source. The last table takes all with it. No
     * shadow table goes before the catalog shows that its triggers are gone.
     */
    public void uninstall(List<Job> jobs) throws SQLException {
        Set<TableName> chosen = chosenBy(jobs);
        List<Footprint> leaving = Footprint.of(source, chosen);
        for (Footprint it : leaving) {
            work.carryOut(it.table(), it.triggerRemoval());
        }
        if (!work.isDryRun()) {
            expectNoTriggers(leaving);
        }
        Map<TableName, Registration> registrations = registry.read();
        Set<TableName> registered = registrations.keySet();
        List<TableName> tables = leaving.stream().map(Footprint::table).toList();
        Map<TableName, List<Schedule.Entry>> entries =
                schedule.read(tables.stream().filter(registered::contains).toList());
        List<TableName> seats = new ArrayList<>();
        for (Footprint it : leaving) {
            if (work.reportOf(it.table()).outcome() != TableReport.Outcome.FAILED) {
                List<TableName> own = seatsOf(entries.getOrDefault(it.table(), List.of()));
                seats.addAll(own);
                removeLogs(it.table(), entries.getOrDefault(it.table(), List.of()));
                List<String> statements = new ArrayList<>(StateRemoval.of(source, own));
                statements.addAll(it.tableRemoval());
                statements.addAll(registered.contains(it.table()) ? registry.deletion(it.table()) : List.of());
                if (entries.containsKey(it.table()) && !tables.containsAll(registered)) {
                    statements.add(schedule.uninstallMark(Objects.requireNonNull(registrations.get(it.table()))));
                }
                it.note().ifPresent(work.reportOf(it.table())::note);
                if (!statements.isEmpty()) {
                    work.carryOut(it.table(), statements);
                }
            }
        }
        List<String> staying = registered.stream()
                .filter(table -> !tables.contains(table))
                .map(source::display)
                .toList();
        if (!staying.isEmpty()) {
            work.report().note("Still captured: " + String.join(", ", staying) + ".");
        } else if (!work.hasFailed()) {
            work.run(tables.isEmpty() ? List.of() : StateRemoval.ofTablesWithOnly(source, seats));
            work.run(registry.removal());
        }
        if (!work.hasFailed() && source.dialect().ddl().hasSchemas()) {
            removeMovedRegistries(chosen, leaving, !registered.containsAll(tables));
        }
    }

    /** Triggers that the registry does not know show that theirs may be in any schema. */
    private void removeMovedRegistries(Set<TableName> chosen, List<Footprint> leaving, boolean hasStrays)
            throws SQLException {
        Set<String> schemas = new TreeSet<>(
                hasStrays
                        ? source.dialect().catalog().schemas(source::query)
                        : chosen.stream().map(TableName::schema).toList());
        schemas.remove(source.facts().schema());
        Set<TableName> shadows = leaving.stream().map(Footprint::shadow).collect(Collectors.toSet());
        for (String schema : schemas) {
            try {
                List<String> removal = registry.removalFrom(schema, shadows);
                work.run(removal);
                if (!removal.isEmpty()
                        && source.tables(schema).stream()
                                .anyMatch(table -> table.name().equalsIgnoreCase("drover_table"))) {
                    work.report()
                            .note("The schema " + schema
                                    + " still has drover_ state tables: drop them unless a job writes there.");
                }
            } catch (SQLException e) {
                source.rethrowIfTransient(e);
                work.report()
                        .note("The table drover_capture of the schema " + schema + " stays (" + Failures.describe(e)
                                + ").");
            }
        }
    }

    private void expectNoTriggers(List<Footprint> leaving) throws SQLException {
        Survey survey =
                Survey.everywhere(source, leaving.stream().map(Footprint::table).toList(), List.of());
        for (Footprint it : leaving) {
            TableReport report = work.reportOf(it.table());
            List<String> left =
                    it.triggersLeftIn(survey).stream().map(survey::keyOf).toList();
            if (!left.isEmpty() && report.outcome() != TableReport.Outcome.FAILED) {
                report.fail("Its shadow table stays, since it still has the trigger " + String.join(", ", left)
                        + ": stop any other install, and run the command again.");
            }
        }
    }

    /** Removes only one consumer's place, so that changes are no longer kept for it. */
    public void forget(List<Job> jobs, String consumer) throws SQLException {
        Set<TableName> tables = chosenBy(jobs);
        tables.retainAll(registry.read().keySet());
        List<Schedule.Entry> entries = schedule.read(tables).values().stream()
                .flatMap(List::stream)
                .filter(entry -> entry.consumer().equals(consumer))
                .sorted(Comparator.comparing(entry -> entry.table().toString()))
                .toList();
        if (entries.isEmpty() && !work.hasFailed()) {
            throw new ConfigException("No table has the consumer " + consumer + ": \"drover cdc status\" lists them.");
        }
        for (Schedule.Entry entry : entries) {
            List<String> statements = new ArrayList<>(StateRemoval.of(source, seatsOf(List.of(entry))));
            statements.add(schedule.deletion(entry));
            removeLogs(entry.table(), List.of(entry));
            work.carryOut(entry.table(), statements);
        }
    }

    /** A script is for the source alone. A state database that is down must not keep the triggers in place. */
    private void removeLogs(TableName table, List<Schedule.Entry> entries) {
        if (state == null || work.isDryRun() || entries.isEmpty()) {
            return;
        }
        try {
            Database home = state.get();
            List<String> statements = StateRemoval.ofSentKeys(
                    home,
                    entries.stream()
                            .map(entry -> CaptureTables.seatOf(home, source, table, entry.consumer()))
                            .toList());
            home.transaction(connection -> Sql.execute(connection, statements));
        } catch (SQLException | DroverException e) {
            work.reportOf(table)
                    .note("Any rows that its routes have in drover_sent stay in the state database ("
                            + Failures.describe(e) + ").");
        }
    }

    private Set<TableName> chosenBy(List<Job> jobs) throws SQLException {
        Set<TableName> chosen = new LinkedHashSet<>();
        for (Job job : jobs) {
            Chosen.of(job, source, work.report()).forEach(table -> chosen.add(table.table()));
        }
        return chosen;
    }

    private List<TableName> seatsOf(List<Schedule.Entry> entries) {
        return entries.stream()
                .map(entry -> CaptureTables.seatOf(source, source, entry.table(), entry.consumer()))
                .toList();
    }
}
