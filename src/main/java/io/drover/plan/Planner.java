package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Restrictions;
import io.drover.job.Job;
import io.drover.job.TableSpec;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.state.Homes;
import io.drover.state.LiveTables;
import io.drover.state.TableSources;
import io.drover.state.TableStates;
import io.drover.transform.Field;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads both catalogs and works out a job's {@link Plan}. It writes nothing. */
public final class Planner {

    /** Decides whether a table that exists keeps its definition, or throws to refuse it. */
    @FunctionalInterface
    public interface Policy {
        boolean keepsDefinition(TableSpec spec, Table source, Table existing) throws SQLException;
    }

    /** Rows that are in no table of the source, and of which the source cannot be asked. */
    public interface StandIn {
        /** What to plan for a job's entry, given the table that stands at its target. */
        Substitute substitute(TableSpec spec, TableName source, @Nullable Table existing);

        /** The length of a text or binary column's longest value. */
        long longest(Column column);
    }

    /** An entry, and the table that it is taken to read. */
    public record Substitute(TableSpec spec, Table source) {}

    /** For a stamp that is only tried. */
    public static final OffsetDateTime ANY_TIME = OffsetDateTime.parse("2020-01-01T00:00Z");

    private final Job job;
    private final Database source;
    private final Database target;
    private final Policy policy;
    private final @Nullable StandIn standIn;
    private final Selection selection;
    private final TargetNames names;
    private final List<Refusal> refusals = new ArrayList<>();
    private boolean hasLiveTable;

    private Planner(
            Job job, Database source, Database target, TableStates states, @Nullable StandIn standIn, Policy policy)
            throws SQLException {
        this.standIn = standIn;
        this.job = job;
        this.source = source;
        this.target = target;
        this.policy = policy;
        this.selection = new Selection(job, source);
        this.names = new TargetNames(source, target, selection.known(), Homes.read(target, states));
        refusals.addAll(selection.missing());
    }

    /**
     * Plans a job that is to write, and so refuses the tables that the {@link LiveRule} and the
     * {@link SourceRule} do. The states tell under which names earlier jobs copied the parents that this one leaves out.
     */
    public static Plan plan(Job job, Database source, Database target, TableStates states, Policy policy)
            throws SQLException {
        return plan(job, source, target, states, null, true, policy);
    }

    /** A job that only compares may take any table. */
    public static Plan plan(
            Job job,
            Database source,
            Database target,
            TableStates states,
            @Nullable StandIn standIn,
            boolean writes,
            Policy policy)
            throws SQLException {
        return new Planner(job, source, target, states, standIn, policy).plan(states, writes);
    }

    /** Refuses a table that no mode could write safely. */
    public static void expectRollback(Database target, Table existing) {
        target.dialect().ddl().obstacleToRollback(existing).ifPresent(obstacle -> {
            throw new DroverException(
                    "A failure could leave " + existing.name() + " half written, as " + obstacle + ".");
        });
        target.dialect().catalog().silentLoss(existing).ifPresent(loss -> {
            throw new DroverException(existing.name() + " could lose rows without an error, as " + loss + ".");
        });
    }

    /** How the state tables name a source table, by whichever address its server is reached. */
    public static String sourceLabel(Database source, TableName table) {
        String database = source.facts().database();
        return (database.equals(table.schema()) ? "" : database + ".") + table;
    }

    private Plan plan(TableStates states, boolean writes) throws SQLException {
        List<Draft> drafts = drafts();
        if (writes) {
            TableSources known = TableSources.read(target, states);
            drafts.forEach(draft -> draft.knownSources = known.of(states.of(draft.target.name())));
            drafts = keepThoseThatPass(drafts, new LiveRule(job, source, target, states, drafts)::check);
            drafts = keepThoseThatPass(drafts, new SourceRule(job, source, target, states)::check);
        }
        var partNames = new PartNames(
                source.dialect(),
                target.dialect(),
                drafts.stream().map(draft -> draft.target.name()).toList());
        TableDesigner designer = new TableDesigner(source, target.dialect(), partNames, standIn);
        drafts = keepThoseThatPass(drafts, draft -> define(draft, designer));
        if (standIn == null) {
            drafts = keepReadable(drafts);
        }
        var linked = new KeyDesigner(drafts, outsiders(drafts, states), partNames, target.dialect()).design();

        List<TablePlan> tables = new ArrayList<>();
        keepThoseThatPass(drafts, draft -> {
            if (!draft.keepsDefinition) {
                expectWholeDefinition(draft);
                designer.fit(draft, linked.getOrDefault(draft.target.name(), Set.of()));
            }
            TablePlan plan = draft.plan();
            plan.mapper(source.dialect(), target.dialect(), () -> ANY_TIME).checkGivenValues();
            Fields.named(plan.fields(), plan.spec().sync().key());
            tables.add(plan);
        });
        return complete(tables);
    }

    /** A job that names its columns has asked for a part of the table, and gets a note instead. */
    private void expectWholeDefinition(Draft draft) {
        if (draft.spec.mapping().only().isEmpty()) {
            source.dialect().catalog().hiddenParts(draft.source).ifPresent(hidden -> {
                throw new DroverException("Cannot create a table like " + source.display(draft.source.name())
                        + ", since the login cannot see " + hidden + ".");
            });
        }
    }

    /** An entry with a query needs no check, since describing its result has run it. */
    private List<Draft> keepReadable(List<Draft> drafts) throws SQLException {
        ReadCheck check = new ReadCheck(
                source,
                drafts.stream()
                        .filter(draft -> draft.spec.query() == null)
                        .map(Planner::readOf)
                        .toList());
        return keepThoseThatPass(drafts, draft -> check.expectAllowed(readOf(draft)));
    }

    private static ReadCheck.Request readOf(Draft draft) {
        return new ReadCheck.Request(
                draft.source.name(),
                draft.plan().shape().columns(),
                draft.spec.where(),
                draft.spec.mapping().only().isEmpty());
    }

    private List<Draft> drafts() throws SQLException {
        Map<Selection.Pick, TableName> targets = new LinkedHashMap<>();
        Set<TableName> present = new HashSet<>();
        for (Selection.Pick pick : selection.picks()) {
            TableName name = names.of(pick.spec(), pick.source());
            targets.put(pick, name);
            if (names.exists(name)) {
                present.add(name);
            }
        }
        Map<TableName, Table> sources = source.describe(
                targets.keySet().stream().map(Selection.Pick::source).distinct().toList());
        Map<TableName, Table> existing = target.describe(present);
        Map<String, TableName> writers = new HashMap<>();
        List<Draft> drafts = new ArrayList<>();
        Restrictions restrictions = source.dialect().catalog().restrictions(source::query);
        for (var entry : targets.entrySet()) {
            Selection.Pick pick = entry.getKey();
            TableName name = entry.getValue();
            try {
                if (standIn == null) {
                    TableSpec spec = pick.spec();
                    restrictions.check(spec.query() == null ? pick.source() : null, spec.sql(), spec.allowed());
                }
                Substitute given =
                        standIn == null ? null : standIn.substitute(pick.spec(), pick.source(), existing.get(name));
                Table table = given != null
                        ? given.source()
                        : pick.spec().query() == null ? sources.get(pick.source()) : SourceQuery.describe(source, pick);
                if (table == null) {
                    throw new DroverException(
                            pick.source() + " was dropped while the job was being planned: run it again.");
                }
                if (given == null) {
                    table = table.withColumns(new LocalTimes(pick.spec().mapping(), existing.get(name))
                            .apply(table.columns(), source.dialect().types()));
                }
                checkTarget(
                        pick.source(),
                        name,
                        sources.keySet(),
                        writers.putIfAbsent(TargetNames.folded(name), pick.source()));
                drafts.add(new Draft(
                        given != null ? given.spec() : pick.spec(), table, name, existing.get(name), target.syntax()));
            } catch (DroverException e) {
                refuse(pick.source(), name, e);
            }
        }
        return drafts;
    }

    private void checkTarget(TableName from, TableName name, Set<TableName> sources, @Nullable TableName otherWriter) {
        boolean sameServer = source.dialect().isSameEngine(target.dialect())
                && source.facts().instance().equals(target.facts().instance())
                && source.dialect()
                        .server()
                        .databaseId()
                        .equals(target.dialect().server().databaseId())
                && (!target.dialect().ddl().hasSchemas()
                        || source.facts().database().equals(target.facts().database()));
        if (sameServer && sources.contains(name)) {
            throw new DroverException(name + " is both a source and a target of this job: name another target.");
        }
        if (otherWriter != null) {
            throw new DroverException(
                    otherWriter + " and " + from + " would both become " + name + ": give one another target.");
        }
        if (name.isDrovers()) {
            throw new DroverException(name + " is the name of one of Drover's own tables: name another target.");
        }
    }

    private void define(Draft draft, TableDesigner designer) throws SQLException {
        Table existing = draft.existing;
        if (existing != null && policy.keepsDefinition(draft.spec, draft.source, existing)) {
            draft.keepsDefinition = true;
            draft.target = existing;
            draft.fields = Binding.bind(draft.fields, existing, target.syntax(), draft.notes::add);
            if (names.isHomeOf(draft.source.name(), existing.name())) {
                // On the way out, a column without a zone took this table's instants in UTC.
                draft.fields = draft.fields.stream().map(Field::asUtc).toList();
            }
            if (draft.spec.load().addsRows()) {
                Binding.checkRequiredColumns(draft.fields, existing);
            }
            Omissions.note(draft);
        } else if (draft.spec.load().addsRows()) {
            designer.design(draft);
            new NullableColumns(
                            draft, source.dialect().types(), target.dialect().types())
                    .apply();
        } else {
            throw new DroverException(
                    "There is no table " + draft.target.name() + " whose rows could be changed: correct \"target\".");
        }
    }

    /** The target's copies of the parents that this job does not take, by their source names. */
    private Map<TableName, Table> outsiders(List<Draft> drafts, TableStates states) throws SQLException {
        Set<TableName> inJob = drafts.stream().map(draft -> draft.source.name()).collect(Collectors.toSet());
        Map<String, TableName> copies = new HashMap<>();
        states.all().forEach(state -> copies.putIfAbsent(state.content().source(), state.target()));
        Map<TableName, TableName> wanted = new HashMap<>();
        for (Draft draft : drafts) {
            for (ForeignKey key : draft.source.foreignKeys()) {
                if (!draft.keepsDefinition && !inJob.contains(key.parent())) {
                    TableName copy = copies.get(sourceLabel(source, key.parent()));
                    wanted.put(
                            key.parent(),
                            copy != null
                                    ? copy
                                    : names.ofOutsider(draft.spec.mapping().names(), key.parent()));
                }
            }
        }
        Map<TableName, Table> found = target.describe(Set.copyOf(wanted.values()));
        Map<TableName, Table> outsiders = new HashMap<>();
        wanted.forEach((parent, copy) ->
                Optional.ofNullable(found.get(copy)).ifPresent(table -> outsiders.put(parent, table)));
        return outsiders;
    }

    private Plan complete(List<TablePlan> tables) throws SQLException {
        WholeSchemas rest = WholeSchemas.of(
                selection.wholeSchemas(), job.tables().get(0).mapping().names(), names, source, target);

        List<String> schemas = tables.stream()
                .map(table -> table.name().schema())
                .distinct()
                .filter(names::lacksSchema)
                .toList();
        // The application that runs on a live table draws from the sequences too.
        return new Plan(
                tables, refusals, schemas, hasLiveTable ? List.of() : rest.sequences(), rest.sources(), rest.notes());
    }

    @FunctionalInterface
    private interface DraftStep {
        void apply(Draft draft) throws SQLException;
    }

    private List<Draft> keepThoseThatPass(List<Draft> drafts, DraftStep step) throws SQLException {
        List<Draft> passed = new ArrayList<>();
        for (Draft draft : drafts) {
            try {
                step.apply(draft);
                passed.add(draft);
            } catch (DroverException e) {
                refuse(draft.source.name(), draft.target.name(), e);
            }
        }
        return passed;
    }

    private void refuse(TableName from, TableName to, DroverException cause) {
        hasLiveTable |= cause instanceof LiveTables.Refused;
        refusals.add(new Refusal(source.display(from), target.display(to), Failures.describe(cause)));
    }
}
