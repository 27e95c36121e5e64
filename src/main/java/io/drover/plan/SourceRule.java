package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.job.SyncOptions;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.state.TableSources.Extent;
import io.drover.state.TableSources.Source;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Refuses, for every mode, a table that Drover filled from another source. */
public final class SourceRule {
    private final Job job;
    private final Database source;
    private final Database target;
    private final TableStates states;
    private final Originals originals;

    SourceRule(Job job, Database source, Database target, TableStates states) {
        this.job = job;
        this.source = source;
        this.target = target;
        this.states = states;
        this.originals = new Originals(job, source, target);
    }

    /**
     * Whether a job is about to overwrite another source's rows. Its watermark or position then says nothing about
     * what the table holds.
     */
    public static boolean replacesAnother(Job job, Database source, Database target, TablePlan table) {
        if (!table.spec().replacesOtherSources()) {
            return false;
        }
        Source own = OwnSource.of(job, source, target, table);
        return rival(own, own.extent() == Extent.WHOLE, table.knownSources()).isPresent();
    }

    /** Throws if the job must not write the table. */
    void check(Draft draft) throws SQLException {
        TableSpec spec = draft.spec;
        TableName name = draft.target.name();
        if (draft.existing == null || spec.replacesOtherSources() || spec.load() == TableSpec.Load.APPEND) {
            return;
        }
        Source own = OwnSource.of(job, source, draft);
        TableState state = states.of(name);
        List<Source> known = draft.knownSources;
        boolean takesAll = own.extent() == Extent.WHOLE || beginsWithCopy(spec, own, known);
        Optional<String> other = known.isEmpty()
                ? otherByLabel(own, takesAll, state, spec)
                : rival(own, takesAll, known).map(it -> describe(it, own));
        if (other.isPresent() && Emptiness.hasRows(target, name)) {
            throw refusal(name, other.get(), spec);
        }
        // A copy refuses any table of the user's that has rows.
        if (known.isEmpty() && state.content().source().isEmpty() && !draft.isReplacedBy(job) && spec.query() == null) {
            originals.expectNotSwapped(draft.source.name(), name);
        }
    }

    /** A copy replaces every row, whatever its {@code where} selects. So does the first copy of most cdc jobs. */
    private boolean beginsWithCopy(TableSpec spec, Source own, List<Source> known) {
        if (job.mode() == Job.Mode.COPY) {
            return spec.load() == TableSpec.Load.REPLACE_OWN;
        }
        return spec.isLive()
                && own.extent() == Extent.SOME
                && spec.sync().deletes() == SyncOptions.Deletes.HARD
                && spec.sync().history() == null
                && !known.isEmpty()
                && known.stream().noneMatch(own::isSameAs);
    }

    private static Optional<Source> rival(Source own, boolean takesAll, List<Source> known) {
        boolean hasWrittenIt = known.stream().anyMatch(own::isSameAs);
        return known.stream()
                .filter(it -> !own.isSameAs(it))
                .filter(it -> takesAll
                        || it.part().equals(own.part())
                        || (it.extent() == Extent.WHOLE && own.extent() == Extent.SOME && !hasWrittenIt))
                .findFirst();
    }

    private String describe(Source other, Source own) {
        String name = other.label();
        if (!other.database().equals(own.database()) || other.isOnServerOf(own)) {
            return name;
        }
        boolean mayBeRestarted = !source.dialect().server().incarnation().isEmpty();
        return name + " on another server" + (mayBeRestarted ? ", or by another URL before this one's restart" : "");
    }

    /** Earlier releases stored only the label of the last source, which says nothing of the rows that were its own. */
    private Optional<String> otherByLabel(Source own, boolean takesAll, TableState state, TableSpec spec) {
        String label = state.content().source();
        boolean isSame = own.table().isEmpty() ? label.startsWith(own.database() + ".") : label.equals(own.table());
        boolean isSameJob = state.job().equals(job.name())
                && Share.of(spec).isWholeTable()
                && !label.startsWith(own.database() + ".");
        return Optional.of(label).filter(it -> !it.isEmpty() && !isSame && (takesAll || isSameJob));
    }

    /** Of a table that was filled from the source which is described. */
    public static DroverException refusal(TableName table, String other, TableSpec spec) {
        return new DroverException(table + " has rows copied from " + other
                + ": check \"from\". To overwrite them, or if that source has moved, pass --replace"
                + (spec.load() == TableSpec.Load.REPLACE_OWN ? " or set \"load: replace\"" : " once")
                + ". Jobs that share a table need a constant in \"key\", or \"target_where\".");
    }
}
