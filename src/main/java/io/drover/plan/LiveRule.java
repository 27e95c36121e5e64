package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.model.ForeignKey;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.LiveTables;
import io.drover.state.TableSources;
import io.drover.state.TableStates;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Refuses, for every mode, a write that could reach a table that has gone live. */
final class LiveRule {
    private final Job job;
    private final Database source;
    private final Database target;
    private final LiveTables live;
    private final List<ForeignKey> references;

    LiveRule(Job job, Database source, Database target, TableStates states, List<Draft> drafts) throws SQLException {
        this.job = job;
        this.source = source;
        this.target = target;
        List<TableName> names = new ArrayList<>(
                drafts.stream().map(draft -> draft.target.name()).toList());
        List<LiveTables.Mark> former = FormerCutovers.read(source, target, states);
        LiveTables near = LiveTables.read(target, names).and(former);
        // A copy's children are looked for only where some table is live, since that query is slow on some engines.
        List<TableName> parents = drafts.stream()
                .filter(draft -> draft.existing != null
                        && draft.isReplacedBy(job)
                        && !near.all().isEmpty())
                .map(draft -> draft.target.name())
                .toList();
        this.references = target.dialect().catalog().references(target::query, parents);
        references.forEach(key -> names.add(key.child()));
        this.live = references.isEmpty() ? near : LiveTables.read(target, names).and(former);
    }

    /** Throws if the job must not write the table. */
    void check(Draft draft) throws SQLException {
        live.expectNotLive(Share.stateName(draft.spec, draft.target.name()));
        if (draft.existing != null) {
            expectNoLiveChild(draft);
            expectNotRenamed(draft);
        }
    }

    /** Replacing a parent would take their parents from the rows that the application has added. */
    private void expectNoLiveChild(Draft draft) throws SQLException {
        TableName name = draft.target.name();
        for (ForeignKey key : references) {
            if (key.parent().equals(name) && draft.isReplacedBy(job)) {
                live.over(key.child()).ifPresent(mark -> {
                    throw new DroverException(
                            key.parent().name() + " cannot be replaced, since a live table refers to it."
                                    + " To keep it in step, use a sync. "
                                    + mark.refusal().getMessage());
                });
            }
        }
        // No other load lets its deletes cascade out of the job.
        if (draft.spec.load() == TableSpec.Load.DELETE) {
            live.expectNoCascadeFrom(List.of(name), false);
        }
    }

    /**
     * A mark stays under its table's former name, which another table or a view may have taken. So any table with rows
     * of which Drover knows nothing may be the live one.
     */
    private void expectNotRenamed(Draft draft) throws SQLException {
        TableName name = draft.target.name();
        for (LiveTables.Mark mark : draft.knownSources.isEmpty() ? live.all() : List.<LiveTables.Mark>of()) {
            if (readsSourceOf(mark, draft) && Emptiness.hasRows(target, name)) {
                throw new LiveTables.Refused(name.name()
                        + " has rows that Drover did not put there, so it may be the live table "
                        + mark.table().name() + " under a new name. If it is not, name an empty or a new table. "
                        + mark.refusal().getMessage());
            }
        }
    }

    /** A query may read the table through a view. That is assumed once the live table is no longer in its place. */
    private boolean readsSourceOf(LiveTables.Mark mark, Draft draft) throws SQLException {
        String query = draft.spec.query();
        if (query == null) {
            return mark.source().equals(Planner.sourceLabel(source, draft.source.name()));
        }
        String database = source.facts().database();
        return mark.source().startsWith(database + ".")
                && (Names.occursIn(
                                TableSources.tableName(database, mark.source()).name(), query)
                        || !target.tables(mark.table().schema()).contains(mark.table()));
    }
}
