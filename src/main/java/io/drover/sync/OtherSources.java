package io.drover.sync;

import io.drover.apply.JobRun;
import io.drover.dialect.Database;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.plan.OwnSource;
import io.drover.plan.TablePlan;
import io.drover.state.TableSources.Extent;
import io.drover.state.TableSources.Source;
import io.drover.state.TableState;
import io.drover.table.DeleteLimit;
import io.drover.table.RowCount;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Keeps a job from changing the rows that other sources have written to its table. Each source's record has the
 * condition that selects its rows. A source without a condition may have written any row outside this job's.
 */
public final class OtherSources implements ForeignRows {
    /** Gives the table's recorded sources. */
    @FunctionalInterface
    public interface Reader {
        List<Source> read() throws SQLException;
    }

    private final Database target;
    private final TablePlan plan;
    private final Source own;
    private final Reader known;
    private final Map<String, Boolean> isValid = new ConcurrentHashMap<>();

    /** For a job that holds the whole table, so that no source is added while it runs. */
    public OtherSources(JobRun job, TablePlan plan) {
        this(job, plan, plan::knownSources);
    }

    public OtherSources(JobRun job, TablePlan plan, Reader known) {
        this.target = job.target();
        this.plan = plan;
        this.own = OwnSource.of(job.job(), job.source(), target, plan);
        this.known = known;
    }

    private List<Source> others() throws SQLException {
        TableSpec spec = plan.spec();
        // A constant in the key marks the job's own rows, and the planner refuses to share a whole table.
        boolean mayMeetOthers = spec.answersForItsRows()
                && own.extent() != Extent.WHOLE
                && plan.keyFields().stream().allMatch(field -> field.source() != null);
        return mayMeetOthers
                ? known.read().stream().filter(it -> !own.isSameAs(it)).toList()
                : List.of();
    }

    @Override
    public Optional<String> condition() throws SQLException {
        List<String> conditions = new ArrayList<>();
        for (Source other : plan.spec().replacesOtherSources() ? List.<Source>of() : others()) {
            if (hasCondition(other)) {
                conditions.add(other.condition());
            } else if (!other.condition().isEmpty() || other.extent().ownsItsRows()) {
                conditions.add(ForeignRows.outside(own.condition()));
            }
        }
        return conditions.isEmpty()
                ? Optional.empty()
                : Optional.of(conditions.stream().collect(Collectors.joining(" OR ", "(", ")")));
    }

    /** Before a comparison's first write. It throws if the job's condition selects rows of another source. */
    void expectNoOverlap(long changes, long deletes) throws SQLException {
        if (changes + deletes == 0 || own.condition().isEmpty() || plan.spec().replacesOtherSources()) {
            return;
        }
        boolean isNew = plan.knownSources().stream().noneMatch(own::isSameAs);
        for (Source other : isNew || deletes > 0 ? others() : List.<Source>of()) {
            // An interrupted first run finds its own rows equal, so most of them differ only if they are another's.
            boolean overlaps = !hasCondition(other)
                    ? isNew && !hasMoreThan(own.condition(), 2 * (changes + deletes) - 1)
                    : overlaps(other);
            if (overlaps) {
                throw new DroverException(plan.name() + " has rows from " + other.label()
                        + " that this job's condition selects too, and the job would overwrite or delete "
                        + (changes + deletes) + " rows: check \"from\", and that the jobs' conditions select different"
                        + " rows. To overwrite them, pass --replace once.");
            }
        }
    }

    /**
     * Before the first write to a table that has no recorded source. If not one row is equal, and some have no source
     * row at all, the table is unlikely to be an old copy. More deletes than changes are left to the {@link DeleteGuard}.
     */
    void expectRelatedRows(Side rows, long changes, long deletes) throws SQLException {
        if (plan.knownSources().isEmpty()
                && !plan.spec().replacesOtherSources()
                && deletes > 0
                && changes >= deletes
                && changes + deletes > DeleteLimit.MAX_UNGUARDED_ROWS
                && !rows.hasMoreThan(changes + deletes)) {
            throw new DroverException(plan.name() + " has " + (changes + deletes) + " rows that Drover did not put"
                    + " there, and none of them is in the source: check \"from\" and \"to\". To overwrite " + changes
                    + " of them and delete " + deletes + ", pass --replace once.");
        }
    }

    /** One that the table can no longer answer, as after a column was renamed, counts as none. */
    private boolean hasCondition(Source other) throws SQLException {
        String condition = other.condition();
        if (!condition.isEmpty() && !isValid.containsKey(condition)) {
            try {
                hasMoreThan(condition + " AND 1 = 0", 0);
                isValid.put(condition, true);
            } catch (SQLException e) {
                target.rethrowIfTransient(e);
                isValid.put(condition, false);
            }
        }
        return isValid.getOrDefault(condition, false);
    }

    private boolean overlaps(Source other) throws SQLException {
        return hasMoreThan(own.condition() + " AND " + other.condition(), 0);
    }

    private boolean hasMoreThan(String condition, long rows) throws SQLException {
        return RowCount.exceeds(target, " FROM " + target.syntax().from(plan.name()) + " WHERE " + condition, rows);
    }

    /** Before the first write of a job that is to overwrite other sources, it forgets those whose rows it takes over. */
    void forgetReplaced() throws SQLException {
        if (plan.spec().replacesOtherSources() && !own.condition().isEmpty()) {
            for (Source other : others()) {
                if (hasCondition(other) && overlaps(other)) {
                    target.run(connection -> other.forget(connection, state()));
                }
            }
        }
    }

    /** Records this job's source, once it has written the table. */
    void recordOwn(Connection connection) throws SQLException {
        own.record(connection, state());
    }

    private TableState state() {
        return TableState.unknown(target, plan.name());
    }
}
