package io.drover.migrate;

import io.drover.apply.JobRun;
import io.drover.job.Job;
import io.drover.job.NewId;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Index;
import io.drover.model.Json;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.ValueType;
import io.drover.plan.Plan;
import io.drover.plan.Planner;
import io.drover.plan.TablePlan;
import io.drover.state.TableStates;
import io.drover.transform.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A planned migration: its table's plan, its old key, its new id and its references. */
final class Blueprint {

    static final String NEW_ID = "drover_id";

    /**
     * A reference to a row of some job.
     *
     * @param column the source column that gets the parent's new id; null where the reference is written as it is
     * @param oldKey the columns of the result that hold the parent's key
     */
    record Link(String name, @Nullable String column, List<String> oldKey, Job parent, boolean toOwnRows) {}

    private final MigrateRun run;
    private final Substitution substitution;
    private final List<String> inputs;
    private final List<Link> links;
    private final List<String> key;
    private final TablePlan plan;

    Blueprint(MigrateRun run, Workspace workspace, Join join, TableStates states) throws SQLException {
        this.run = run;
        this.inputs = join.identity();
        this.substitution = new Substitution(run, workspace, join);
        JobRun job = run.job();
        Plan planned = Planner.plan(
                job.job(), job.source(), job.target(), states, substitution, run.writes(), (spec, source, table) -> {
                    Planner.expectRollback(job.target(), table);
                    return true;
                });
        if (planned.tables().isEmpty()) {
            throw new DroverException(planned.refusals().get(0).cause());
        }
        this.key = substitution.key();
        this.links = new ArrayList<>(substitution.links());
        TablePlan table = planned.tables().get(0);
        // Only now, so that the old key names a rejected row without becoming an index of the target.
        this.plan = table.withSource(table.source().withIndexes(List.of(Index.of("key", Index.Role.PRIMARY, key))));
        checkKey();
        addOwnForeignKeys();
    }

    /** Two old keys that a map or a conversion makes one would write over each other. */
    private void checkKey() {
        for (Field field : plan.keyFields()) {
            if (field.source() == null || !field.passes(field.sourceColumn().name())) {
                throw new DroverException("The key column " + field.name()
                        + " is mapped, so two rows could become one: map it in the query.");
            }
            Column to = plan.target().column(field.name());
            ValueType from = field.sourceColumn().type();
            boolean losesDigits = from.kind().hasFractionalSeconds()
                    && to.kind().hasFractionalSeconds()
                    && from.scale() > run.job().target().dialect().types().maxFractionDigits();
            if (losesDigits || (from.kind() == Kind.TEXT && to.kind() != Kind.TEXT)) {
                throw new DroverException("The key column " + field.name() + " becomes " + to.declaration()
                        + ", in which two keys could be one, as '01' and '1' are: cast it in the query.");
            }
        }
    }

    /** Rows that keep their keys must follow their parents too. */
    private void addOwnForeignKeys() {
        List<String> newKey = plan.keyFields().stream().map(Field::name).toList();
        for (ForeignKey foreign : plan.target().foreignKeys()) {
            List<String> from = foreign.columns().stream()
                    .flatMap(name -> plan.fields().stream()
                            .filter(field -> field.name().equals(name)
                                    && field.source() != null
                                    && Names.find(
                                                    outlets(),
                                                    Outlet::name,
                                                    field.sourceColumn().name())
                                            .isPresent()))
                    .map(field -> field.sourceColumn().name())
                    .toList();
            if (newId().isEmpty()
                    && foreign.parent().equals(plan.name())
                    && foreign.parentColumns().equals(newKey)
                    && from.size() == key.size()) {
                links.add(new Link(foreign.name(), null, from, run.job().job(), true));
            }
        }
    }

    Outlet outlet(String name) {
        return substitution.outlet(name);
    }

    TablePlan plan() {
        return plan;
    }

    List<Outlet> outlets() {
        return substitution.outlets();
    }

    List<String> key() {
        return key;
    }

    List<Link> links() {
        return links;
    }

    Optional<NewId> newId() {
        return substitution.newId();
    }

    /** The target's column for the new id. */
    Column idColumn() {
        return plan.target().column(plan.keyFields().get(0).name());
    }

    /** The target's columns for the old key and then the new id, if it has them all. */
    Optional<List<Column>> mapInTarget() {
        List<Column> columns = key.stream()
                .flatMap(part -> plan.fields().stream()
                        .filter(field -> field.passes(part))
                        .limit(1))
                .map(field -> plan.target().column(field.name()))
                .toList();
        return columns.size() < key.size()
                ? Optional.empty()
                : Optional.of(
                        Stream.concat(columns.stream(), Stream.of(idColumn())).toList());
    }

    /** Of all that the job asks for. */
    String digest() {
        List<String> parts =
                new ArrayList<>(List.of(plan.specDigest(run.job().source()), key.toString(), newId().toString()));
        parts.addAll(inputs);
        links.forEach(link -> parts.add(link.parent().name() + link.oldKey()));
        return Names.digest(Json.write(parts), 32);
    }
}
