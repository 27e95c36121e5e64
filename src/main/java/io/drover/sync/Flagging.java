package io.drover.sync;

import io.drover.model.Change;
import io.drover.model.Flag;
import io.drover.model.Op;
import io.drover.model.Values;
import io.drover.transform.RowMapper;
import io.drover.transform.ValueFitter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns rows that the source has, and keys that it lacks, into the changes that the target needs. For one thread. */
public final class Flagging {

    /** A source row, what it becomes, and what the target has under its key. */
    private static final class Wanted {
        final @Nullable Object[] row;
        final @Nullable Object[] values;
        final ValueFitter.Changes changed = ValueFitter.Changes.ofComparison();

        @Nullable
        Object @Nullable [] stored;

        int storedCopies;
        int copies;
        boolean isDead;
        boolean isForeign;

        Wanted(@Nullable Object[] row, @Nullable Object[] values) {
            this.row = row;
            this.values = values;
        }
    }

    /** Takes a row that cannot be written, in the source's terms. */
    @FunctionalInterface
    public interface Rejecter {
        void reject(@Nullable Object[] row, String column, String cause);
    }

    private final Pairing pairing;
    private final UpdateRules updates;
    private final Rejecter rejecter;
    private final boolean compares;
    private final Encoder encoder = new Encoder();
    private final List<@Nullable Object[]> skipped = new ArrayList<>();

    /** Unless it compares, it reads only the target's keys, and takes each row that is there for changed. */
    public Flagging(Pairing pairing, boolean compares, Rejecter rejecter) {
        this.pairing = pairing;
        this.updates = new UpdateRules(pairing.plan().fields().stream()
                .filter(field -> !field.role().isBookkeeping())
                .toList());
        this.compares = compares;
        this.rejecter = rejecter;
    }

    /**
     * The differences, in the order of their keys.
     *
     * @param rows in the source's terms
     * @param gone likewise, though only their keys count
     */
    public List<Difference> flag(List<@Nullable Object[]> rows, List<@Nullable Object[]> gone) throws SQLException {
        Map<Identity, Wanted> wanted = new TreeMap<>();
        @Nullable Object[] asNew = pairing.mapper().template(Flag.NEW);
        pairing.mapper().prepare(rows);
        for (@Nullable Object[] row : rows) {
            Wanted it = new Wanted(row, asNew.clone());
            if (fits(it, it.changed)) {
                wanted.computeIfAbsent(pairing.identity(it.values, encoder), identity -> it).copies++;
            }
        }
        addGone(gone, wanted);
        // No comparison follows a captured change, to find that a row which is now left out was there.
        addGone(pairing.plan().spec().isLive() ? skipped : List.of(), wanted);
        find(pairing.liveTarget(), wanted, it -> it.copies > 0 || pairing.deletesAnyLiveRow(), false);
        if ((!gone.isEmpty() || !skipped.isEmpty())
                && !pairing.deletesAnyLiveRow()
                && !pairing.plan().spec().keepsExtraRows()) {
            pairing.checkBound(asked(wanted, it -> it.copies == 0), encoder);
            find(pairing.target(), wanted, it -> it.copies == 0, false);
        }
        markForeign(wanted, false);
        Side graves = pairing.deadTarget().orElse(null);
        if (graves != null) {
            find(graves, wanted, it -> it.copies > 0 && it.stored == null, true);
            markForeign(wanted, true);
        }
        List<Difference> differences = new ArrayList<>(wanted.size());
        @Nullable Object[] asChanged = pairing.mapper().template(Flag.CHANGED);
        wanted.values().forEach(it -> judge(it, asChanged, differences));
        return differences;
    }

    /** Adds a delete for each of these keys that the target has, however many rows share it. */
    public void deleteAll(List<@Nullable Object[]> keys, List<Difference> differences) throws SQLException {
        Map<Identity, Wanted> wanted = new TreeMap<>();
        addGone(keys, wanted);
        find(pairing.liveTarget(), wanted, it -> true, false);
        wanted.values().stream()
                .filter(it -> it.stored != null)
                .forEach(it -> add(differences, it, Flag.DELETED, Op.DELETE, List.of()));
    }

    /** Adds a delete for each of these keys, whether or not the target has it. */
    public void deleteUnseen(List<@Nullable Object[]> keys, List<Difference> differences) {
        @Nullable Object[] template = pairing.mapper().template(Flag.DELETED);
        ValueFitter.Changes none = new ValueFitter.Changes();
        for (@Nullable Object[] row : keys) {
            @Nullable Object[] values = template.clone();
            if (pairing.mapKey(row, values)) {
                differences.add(
                        Difference.of(Flag.DELETED, row, new Change(differences.size(), Op.DELETE, values), none));
            }
        }
    }

    /** Adds an insert or an update for each of these rows, as the caller says by its position. */
    public void writeUnseen(List<@Nullable Object[]> rows, IntPredicate isNew, List<Difference> differences) {
        @Nullable Object[] template = pairing.mapper().template(Flag.NEW);
        pairing.mapper().prepare(rows);
        for (int i = 0; i < rows.size(); i++) {
            @Nullable Object[] row = rows.get(i);
            @Nullable Object[] values = template.clone();
            ValueFitter.Changes changed = new ValueFitter.Changes();
            RowMapper.Fault fault = pairing.mapper().fill(values, row, changed);
            if (accepts(row, fault)) {
                Change change = new Change(differences.size(), isNew.test(i) ? Op.INSERT : Op.UPDATE, values);
                differences.add(Difference.of(isNew.test(i) ? Flag.NEW : Flag.CHANGED, row, change, changed));
            }
        }
    }

    /** How many of the rows that it was given the job's script or route has left out. */
    public int skipped() {
        return skipped.size();
    }

    private void addGone(List<@Nullable Object[]> gone, Map<Identity, Wanted> wanted) {
        @Nullable Object[] asDeleted = pairing.mapper().template(Flag.DELETED);
        for (@Nullable Object[] row : gone) {
            Wanted it = new Wanted(row, asDeleted.clone());
            if (pairing.mapKey(row, it.values)) {
                wanted.putIfAbsent(pairing.identity(it.values, encoder), it);
            }
        }
    }

    private boolean fits(Wanted it, ValueFitter.Changes changed) {
        RowMapper.Fault fault = pairing.mapper().fill(it.values, it.row, changed);
        if (fault == null && !pairing.hasWholeKey(it.values)) {
            fault = new RowMapper.Fault(Comparison.names(pairing.target().key()), "the key is NULL at the target");
        }
        return accepts(it.row, fault);
    }

    private boolean accepts(@Nullable Object[] row, RowMapper.@Nullable Fault fault) {
        if (fault != null && fault.isSkip()) {
            skipped.add(row);
        } else if (fault != null) {
            rejecter.reject(row, fault.column(), fault.cause());
        }
        return fault == null;
    }

    private List<Lookup.Asked> asked(Map<Identity, Wanted> wanted, Predicate<Wanted> chosen) {
        List<Lookup.Asked> asked = new ArrayList<>(wanted.size());
        wanted.forEach((identity, it) -> {
            if (chosen.test(it)) {
                asked.add(new Lookup.Asked(identity, pairing.spellings(it.values)));
            }
        });
        return asked;
    }

    private void find(Side side, Map<Identity, Wanted> wanted, Predicate<Wanted> chosen, boolean dead)
            throws SQLException {
        List<Lookup.Asked> asked = asked(wanted, chosen);
        Map<Identity, Wanted> byHash = new HashMap<>(wanted);
        UnaryOperator<@Nullable Object[]> whole = compares ? row -> row : pairing::rowOfKey;
        (compares ? side : side.keysOnly())
                .lookUp(asked, row -> pairing.identity(whole.apply(row), encoder), (identity, row) -> {
                    Wanted it = Objects.requireNonNull(byHash.get(identity));
                    it.stored = whole.apply(row);
                    it.storedCopies++;
                    it.isDead = dead;
                });
    }

    private void markForeign(Map<Identity, Wanted> wanted, boolean areDead) throws SQLException {
        Predicate<Wanted> isStored = it -> it.stored != null && it.isDead == areDead;
        Side foreign = wanted.values().stream().anyMatch(isStored)
                ? pairing.foreignTarget(areDead).orElse(null)
                : null;
        if (foreign != null) {
            foreign.keysOnly()
                    .lookUp(
                            asked(wanted, isStored),
                            key -> pairing.identity(pairing.rowOfKey(key), encoder),
                            (identity, key) -> Objects.requireNonNull(wanted.get(identity)).isForeign = true);
        }
    }

    private void judge(Wanted it, @Nullable Object[] asChanged, List<Difference> differences) {
        @Nullable Object[] stored = it.stored;
        if (it.copies > 1 || it.storedCopies > 1) {
            String where = it.copies > 1 ? it.copies + " rows of the source" : it.storedCopies + " rows of the target";
            rejecter.reject(
                    it.row, Comparison.names(pairing.target().key()), where + " have this key, so none was written");
            return;
        }
        if (stored == null) {
            if (it.copies > 0) {
                add(differences, it, Flag.NEW, Op.INSERT, List.of());
            }
            return;
        }
        List<Integer> columns = compares && it.copies > 0
                ? updates.apply(it.values, stored, pairing.differences(it.values, stored, encoder))
                : List.of();
        if (it.copies == 0) {
            add(differences, it, Flag.DELETED, Op.DELETE, columns);
        } else if (it.isDead) {
            add(differences, it, Flag.NEW, Op.UPDATE, columns);
        } else if (compares ? !columns.isEmpty() : stored.length > pairing.keyPositions().length) {
            System.arraycopy(asChanged, stored.length, it.values, stored.length, asChanged.length - stored.length);
            add(differences, it, Flag.CHANGED, Op.UPDATE, columns);
        }
    }

    /** A row that could be compared, but not written exactly, is rejected instead. So is another source's row. */
    private void add(List<Difference> differences, Wanted it, Flag flag, Op op, List<Integer> columns) {
        if (it.isForeign) {
            rejecter.reject(
                    it.row,
                    Comparison.names(pairing.target().key()),
                    "another source may have written the target's row with this key: give each job a constant in"
                            + " \"key\", or conditions that select different rows; \"load: upsert\" overwrites any row");
            return;
        }
        if (it.changed.isCoarsened() && !fits(it, new ValueFitter.Changes())) {
            return;
        }
        @Nullable Object[] stored = it.stored;
        // An update or a delete has to spell the key as the target does.
        for (int position : stored == null ? new int[0] : pairing.keyPositions()) {
            it.values[position] = Objects.requireNonNull(stored)[position];
        }
        Change change = new Change(differences.size(), op, it.values);
        differences.add(new Difference(
                flag,
                () -> it.row,
                change,
                columns,
                () -> flag == Flag.CHANGED ? detail(columns, it) : "",
                it.changed));
    }

    private String detail(List<Integer> columns, Wanted it) {
        return columns.stream()
                .map(i -> pairing.target().columns().get(i).name() + " is "
                        + Values.show(Objects.requireNonNull(it.stored)[i]) + ", not " + Values.show(it.values[i]))
                .collect(Collectors.joining("; "));
    }
}
