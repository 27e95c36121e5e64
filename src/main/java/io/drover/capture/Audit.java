package io.drover.capture;

import io.drover.apply.JobRun;
import io.drover.dialect.Capture;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Identities;
import io.drover.dialect.Restrictions;
import io.drover.dialect.Shadow;
import io.drover.dialect.Sql;
import io.drover.dialect.Trigger;
import io.drover.model.Column;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.Registration;
import io.drover.state.Registry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks whether changes of some tables can have escaped, or could from now on. */
public final class Audit {
    static final String GONE = "It was dropped or renamed: run \"drover cdc uninstall --tables\" with this name.";

    private static final String REINSTALL =
            ": run \"drover cdc install\" again. Its consumers are then compared with it.";

    /** One process's consumers notice a change together, and only one should mend it. */
    private static final Object MENDING = new Object();

    private final Database source;
    private final Capture capture;
    private final Registry registry;
    private final Survey survey;
    private final List<Captured> captured = new ArrayList<>();
    private final List<Chosen> uncaptured = new ArrayList<>();
    private final Map<Chosen, String> broken = new LinkedHashMap<>();
    private final Set<Chosen> restricted = new HashSet<>();
    private final Map<TableName, Identities.Version> definitions;

    /** Writes nothing. A gap that is not recorded yet is counted in the registration all the same. */
    public Audit(Database source, List<Chosen> tables) throws SQLException {
        this(source, tables, new Registry(source));
        anticipateGaps();
    }

    private Audit(Database source, List<Chosen> tables, Registry registry) throws SQLException {
        this.source = source;
        this.capture = source.dialect().capture();
        this.registry = registry;
        this.survey = new Survey(source, tables.stream().map(Chosen::table).collect(Collectors.toSet()), List.of());
        Restrictions restrictions = source.dialect().catalog().restrictions(source::query);
        for (Chosen table : tables) {
            Registration registration = survey.registration(table.table()).orElse(null);
            if (registration == null) {
                uncaptured.add(table);
                continue;
            }
            try {
                Captured inspected = inspect(table, registration);
                checkRestrictions(restrictions, table);
                captured.add(inspected);
            } catch (DroverException e) {
                broken.put(table, Failures.sentence(e));
            }
        }
        refuse(misplaced());
        refuse(capture.deniedTriggers(
                source::query,
                captured.stream().map(Captured::shadow).distinct().toList()));
        this.definitions = source.dialect().catalog().identities().definitions(source::query, names());
    }

    /** Also brings triggers up to date with their tables, and records each gap for all consumers. */
    public static Audit mending(Database source, List<Chosen> tables) throws SQLException {
        return mending(source, tables, true);
    }

    /** The same for a consumer that has had such an audit, and begins anew if the {@link #outcome} differs. */
    public static Audit repeated(Database source, List<Chosen> tables) throws SQLException {
        return mending(source, tables, false);
    }

    private static Audit mending(Database source, List<Chosen> tables, boolean isFirst) throws SQLException {
        Registry registry = new Registry(source);
        Audit audit = new Audit(source, tables, registry);
        if (!audit.outdated().isEmpty()) {
            synchronized (MENDING) {
                Map<TableName, String> refusals = new Audit(source, tables, registry).renew();
                audit = new Audit(source, tables, registry);
                audit.refuse(refusals);
            }
        }
        audit.recordGaps(isFirst);
        audit.dropFailingTriggers();
        return audit;
    }

    public List<Captured> captured() {
        return captured;
    }

    /** How long to wait before reading rows, so that a later audit notices any DDL that follows. */
    public Duration delay() {
        return Identities.delayFor(definitions.values());
    }

    public List<Chosen> uncaptured() {
        return uncaptured;
    }

    public Registration registrationOf(Chosen table) {
        return survey.registration(table.table()).orElseThrow();
    }

    /** A wildcard takes the tables that are captured. It throws if none is. */
    public void reportUncaptured(JobRun job) {
        if (captured.isEmpty() && broken.isEmpty() && job.report().tables().isEmpty()) {
            throw new ConfigException(
                    "No table of the job is captured in " + source.label() + ": run \"drover cdc install\" first.");
        }
        List<String> others = uncaptured.stream()
                .filter(table -> !table.isNamed())
                .map(table -> source.display(table.table()))
                .toList();
        if (!others.isEmpty()) {
            job.report().note("Left out, as they are not captured: " + String.join(", ", others) + ".");
        }
        survey.renewalAdvice(captured).ifPresent(job.report()::note);
        uncaptured.stream()
                .filter(Chosen::isNamed)
                .forEach(table -> job.report()
                        .table(source.display(table.table()), "", 0)
                        .fail("It is not captured: run \"drover cdc install\" for it."));
    }

    /** With the cause and the remedy. */
    public Map<Chosen, String> broken() {
        return broken;
    }

    /** Equal for two audits if nothing has happened that consumers must act on. */
    public Map<TableName, String> outcome() {
        Map<TableName, String> outcome = new HashMap<>();
        captured.forEach(it -> outcome.put(
                it.name(),
                it.registration().token()
                        + it.registration().gaps()
                        + it.table().foreignKeys()));
        broken.forEach((table, cause) -> outcome.put(table.table(), cause));
        return outcome;
    }

    /** A changed row that the login cannot see would pass for a deleted one. */
    private void checkRestrictions(Restrictions restrictions, Chosen table) throws SQLException {
        try {
            table.check(restrictions);
        } catch (DroverException e) {
            restricted.add(table);
            throw e;
        }
    }

    private Captured inspect(Chosen chosen, Registration it) {
        Table table = survey.table(it.table()).orElseThrow(() -> new DroverException(GONE));
        Table stored = survey.table(it.shadow())
                .filter(shadow -> !Installation.isHandMade(shadow))
                .orElseThrow(() ->
                        new DroverException("Its shadow table " + it.shadow().name() + " is gone" + REINSTALL));
        for (String name : it.triggers()) {
            Optional<Trigger> trigger = survey.trigger(name);
            if (trigger.filter(Trigger::enabled).isEmpty()) {
                throw new DroverException("Its trigger " + name + " was " + (trigger.isEmpty() ? "dropped" : "disabled")
                        + ", so changes are escaping" + REINSTALL);
            }
        }
        List<Column> key = CaptureKey.inUse(table, it.key())
                .orElseThrow(() -> new DroverException("Its key is no longer (" + String.join(", ", it.key())
                        + "): drop its targets or give them the new key, and run \"drover cdc install\" again."));
        if (chosen.options().images() && !it.images()) {
            throw new DroverException("The job has \"capture: rows\", and the triggers keep only keys" + REINSTALL);
        }
        return new Captured(chosen, it, new Shadow(table, it.shadow(), key, it.images()), stored);
    }

    /**
     * A trigger stays with its table when that is renamed, so another table that takes the name has none. Returns why
     * each such table must stop. A trigger that is outdated anyway is left to {@link #renew}.
     */
    private Map<TableName, String> misplaced() throws SQLException {
        List<Shadow> suspects = captured.stream()
                .filter(table -> survey.loggingFor(table.registration())
                        .anyMatch(trigger -> !trigger.table().equals(table.name())))
                .map(Captured::shadow)
                .distinct()
                .toList();
        Map<TableName, List<Trigger.Design>> designs =
                suspects.isEmpty() ? Map.of() : capture.design(source::query, suspects);
        Map<TableName, String> causes = new HashMap<>();
        for (Shadow shadow : suspects) {
            for (Trigger.Design design : designsOf(designs, shadow)) {
                survey.trigger(survey.keyOf(design.table().schema(), design.name()))
                        .filter(trigger -> !trigger.isOn(design.table()))
                        .ifPresent(trigger -> causes.putIfAbsent(
                                shadow.table().name(),
                                "Another table has taken the name " + source.display(design.table())
                                        + ", and the triggers have stayed on " + source.display(trigger.table())
                                        + ", so changes are escaping" + REINSTALL));
            }
        }
        return causes;
    }

    static List<Trigger.Design> designsOf(Map<TableName, List<Trigger.Design>> designs, Shadow shadow) {
        return Objects.requireNonNull(designs.get(shadow.name()));
    }

    private Map<Shadow, List<Trigger.Design>> outdated() throws SQLException {
        Map<Shadow, List<Trigger.Design>> outdated = new LinkedHashMap<>();
        if (captured.isEmpty()) {
            return outdated;
        }
        var designs = capture.design(
                source::query,
                captured.stream().map(Captured::shadow).distinct().toList());
        for (Captured table : captured) {
            List<Trigger.Design> wanted = designsOf(designs, table.shadow());
            if (!survey.logsAs(table.shadow(), wanted)
                    || wanted.stream().anyMatch(Trigger.Design::needsRepair)
                    || !Installation.mending(source, table.shadow(), table.stored())
                            .isEmpty()) {
                outdated.put(table.shadow(), wanted);
            }
        }
        return outdated;
    }

    /** Returns why those that could not be renewed were not. */
    private Map<TableName, String> renew() throws SQLException {
        // A table may have a new owner, whose backups need the state tables even if no trigger can be renewed.
        PatientDdl.runAtSource(source, registry.sharing(), () -> {});
        Map<TableName, String> refusals = new HashMap<>();
        for (var table : outdated().entrySet()) {
            try {
                PatientDdl.runAtSource(
                        source,
                        new Installation(source, survey, table.getKey(), table.getValue()).statements(),
                        () -> {});
            } catch (SQLException e) {
                source.rethrowIfTransient(e);
                refusals.put(
                        table.getKey().table().name(),
                        "It has changed, and its triggers could not follow (" + Failures.describe(e) + ")" + REINSTALL);
            }
        }
        return refusals;
    }

    private void refuse(Map<TableName, String> refusals) {
        captured.stream()
                .filter(table -> refusals.containsKey(table.name()))
                .forEach(table -> broken.put(table.chosen(), refusals.get(table.name())));
        captured.removeIf(table -> refusals.containsKey(table.name()));
    }

    /** Another job may allow a restriction and go on. A gap at each repeat would have that job compare for ever. */
    private void recordGaps(boolean isFirst) throws SQLException {
        for (Chosen table : broken.keySet()) {
            Registration it = registrationOf(table);
            boolean onlyLacksImages = table.options().images() && !it.images();
            if (!it.fingerprint().equals(Registration.BROKEN)
                    && !onlyLacksImages
                    && (isFirst || !restricted.contains(table))) {
                source.run(connection -> Sql.execute(connection, registry.breakage(table.table())));
            }
        }
        Map<TableName, String> generations =
                captured.isEmpty() ? Map.of() : capture.generations(source::query, names());
        for (int i = 0; i < captured.size(); i++) {
            Captured table = captured.get(i);
            Registration it = table.registration();
            Fingerprint now = fingerprintOf(table, generations.getOrDefault(table.name(), ""));
            if (!now.text().equals(it.fingerprint())) {
                // Replacing an empty fingerprint is no gap.
                Registration seen = now.isFormerly(it.fingerprint()) ? it.withFingerprint("", it.gaps()) : it;
                captured.set(i, table.with(registry.refingerprint(seen, now.text())));
            }
        }
    }

    /** A stopped table's triggers are not renewed, so one that harms the application would go on doing so. */
    private void dropFailingTriggers() throws SQLException {
        for (Chosen table : List.copyOf(broken.keySet())) {
            List<String> drops = new ArrayList<>();
            for (String key : registrationOf(table).triggers()) {
                Trigger trigger = survey.trigger(key).orElse(null);
                if (trigger != null && capture.isInvalid(source::query, trigger)) {
                    drops.addAll(trigger.drop());
                }
            }
            try {
                if (!drops.isEmpty()) {
                    source.run(connection -> Sql.execute(connection, registry.breakage(table.table())));
                    PatientDdl.runAtSource(source, drops, () -> {});
                }
            } catch (SQLException e) {
                source.rethrowIfTransient(e);
                broken.replace(
                        table,
                        "Its trigger fails the application's writes or restores, and could not be dropped ("
                                + Failures.describe(e)
                                + "): run \"drover cdc install\" or \"drover cdc uninstall\" now.");
            }
        }
    }

    /** Counts the gaps that the next audit of a consumer will record, as far as any login can see them. */
    private void anticipateGaps() {
        captured.replaceAll(table -> {
            Registration it = table.registration();
            return it.fingerprint().equals(Registration.BROKEN)
                            || fingerprintOf(table, "").isSurelyNot(it.fingerprint())
                    ? table.with(it.withFingerprint(it.fingerprint(), it.gaps() + 1))
                    : table;
        });
    }

    private Fingerprint fingerprintOf(Captured table, String generation) {
        Registration it = table.registration();
        return new Fingerprint(
                it.triggers().stream()
                        .map(key -> key + survey.trigger(key).orElseThrow().version())
                        .toList(),
                Declarations.of(table.table().columns()),
                CaptureKey.uniqueWithin(table.table(), it.key()).orElse(List.of()),
                generation,
                definitions
                        .getOrDefault(table.name(), Identities.Version.UNKNOWN)
                        .digest());
    }

    private List<TableName> names() {
        return captured.stream().map(Captured::name).distinct().toList();
    }
}
