package io.drover.migrate;

import io.drover.dialect.Database;
import io.drover.job.NewId;
import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.DroverException;
import io.drover.model.Json;
import io.drover.model.Op;
import io.drover.model.Sequence;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.plan.Planner;
import io.drover.state.Claim;
import io.drover.state.Memos;
import io.drover.sync.Difference;
import io.drover.sync.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Keeps an id map from leading to the wrong row. After a restart of a source's counter an old key may name another row
 * of the source, and after one of the target's a new id may name a row that someone else has inserted.
 */
final class IdReuse {
    private static final String MEMO = "numbering";
    private static final String TARGET = "the target";
    private static final String KEY_COLUMNS = "key columns";
    private static final String JOB = "job digest";

    /** Before the digest of a job whose changes to most rows a run with --replace has accepted. */
    private static final String ACCEPTED = "accepted ";

    private static final int FEWEST_ROWS_TO_JUDGE = 100;
    private static final String REMEDY = " Nothing was written, and \"drover verify\" names them. Give the newer rows"
            + " numbers that were never used, or pass --replace once to overwrite.";

    private final MigrateRun run;
    private final Blueprint blueprint;
    private final Claim claim;
    private final String memoName;
    private final Map<String, String> before = new TreeMap<>();

    /** The sources' by their labels, and the target's. */
    private final Map<String, Numbering> now = new TreeMap<>();

    IdReuse(MigrateRun run, Blueprint blueprint, Join join, Claim claim) throws SQLException {
        this.run = run;
        this.blueprint = blueprint;
        this.claim = claim;
        this.memoName = MEMO + " " + MigrateRun.mapId(run.job().job());
        if (!blueprint.plan().spec().replacesOtherSources()) {
            Memos.read(run.job().target(), claim.before(), memoName, MEMO)
                    .ifPresent(memo -> ((Map<?, ?>) Objects.requireNonNull(Json.read(memo)))
                            .forEach((name, value) -> before.put(String.valueOf(name), String.valueOf(value))));
        }
        for (Join.SourceTable read : join.tablesRead()) {
            for (Column column : read.table().columns()) {
                if (column.identity() != null && mayBeInKey(column)) {
                    now.put(
                            Planner.sourceLabel(read.database(), read.table().name()),
                            Numbering.of(read.database(), read.table(), column.identity()));
                }
            }
        }
        lookAtTarget();
    }

    /** A query may pass a column on under any name. */
    private boolean mayBeInKey(Column column) {
        return blueprint.plan().spec().query() != null
                || blueprint.key().stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    void lookAtTarget() throws SQLException {
        Database target = run.job().target();
        TableName name = blueprint.plan().name();
        Table table = target.describe(List.of(name)).get(name);
        if (table != null) {
            Counter counter = blueprint.newId().orElseThrow() instanceof NewId.FromSequence source
                    ? NewIds.find(target, source.name()).map(Sequence::counter).orElse(null)
                    : table.column(blueprint.idColumn().name()).identity();
            now.put(TARGET, Numbering.of(target, table, counter));
        }
    }

    /** The target's columns for the old key, if it has them. */
    private List<String> keyColumns() {
        return blueprint.mapInTarget().orElse(List.of()).stream()
                .limit(blueprint.key().size())
                .map(Column::name)
                .toList();
    }

    /** Those of them that the last run has written too, so that a row with other values in them is not the job's. */
    List<String> provenKeyColumns() {
        return keyColumns().toString().equals(before.get(KEY_COLUMNS)) ? keyColumns() : List.of();
    }

    /** Whether {@link #expectNoOverwrite} has anything to look for. */
    boolean needsCheck() {
        return isSuspected() || isWatched();
    }

    /** An edited job may change any row. */
    private boolean isWatched() {
        return blueprint.digest().equals(before.get(JOB));
    }

    private boolean isSuspected() {
        return !changed(true).isEmpty() || !changed(false).isEmpty();
    }

    private List<String> changed(boolean byRestart) {
        List<String> labels = new ArrayList<>();
        now.forEach((label, numbering) -> {
            Numbering earlier = Numbering.parse(before.getOrDefault(label, numbering.text()));
            if (byRestart ? numbering.wasRestartedSince(earlier) : numbering.mayBeRefilledSince(earlier)) {
                labels.add(label);
            }
        });
        return labels;
    }

    /**
     * After a restart, any row that would change may be another row. A table that was only rebuilt or restored has most
     * of its rows as they were, and one that was emptied and filled again does not. With neither sign, the first page
     * shows whether keys were given again: an edit seldom changes most columns of most rows.
     */
    void expectNoOverwrite(Intake rows, Judge judge) throws SQLException {
        int stored = rows.layout().stored;
        Side target = judge.pairing().target();
        int fewColumns = Math.max(1, (target.columns().size() - target.key().size()) / 2);
        long present = 0;
        long overwritten = 0;
        long unlike = 0;
        while (rows.hasNext() && (present <= FEWEST_ROWS_TO_JUDGE || isSuspected())) {
            Intake.Page page = rows.next(Integer.MAX_VALUE);
            present += page.rows.stream().filter(row -> row[stored] != null).count();
            for (Difference difference : judge.differences(page)) {
                if (difference.change().op() == Op.UPDATE) {
                    overwritten++;
                    unlike += difference.columns().size() > fewColumns ? 1 : 0;
                } else if (difference.read().row()[stored] != null) {
                    present--;
                }
            }
        }
        if (overwritten > 0 && !changed(true).isEmpty()) {
            throw refusal("The counter of %s was set back", changed(true).get(0), overwritten);
        } else if (overwritten * 2 > present && isSuspected()) {
            throw refusal(
                    "The rows of %s may have been replaced", changed(false).get(0), overwritten);
        } else if (isWatched() && unlike * 2 > present && present > FEWEST_ROWS_TO_JUDGE) {
            throw new DroverException("Of the first " + present + " rows that the job has written before, " + unlike
                    + " would change in most columns, so their keys or ids may now belong to other rows." + REMEDY);
        }
    }

    private static DroverException refusal(String event, String label, long rows) {
        return new DroverException(event.formatted(label) + " since the last run, so "
                + (label.equals(TARGET) ? "the job's ids" : "its keys")
                + " may now belong to other rows. Rows that would be overwritten: " + rows + "." + REMEDY);
    }

    boolean hasRecord() {
        return !before.isEmpty();
    }

    /** The target's counter is taken as it stands, since a run brings the job's rows back under their ids. */
    void record(Connection connection) throws SQLException {
        boolean isAccepted = blueprint.plan().spec().replacesOtherSources()
                || (ACCEPTED + blueprint.digest()).equals(before.get(JOB));
        Map<String, String> memo = new TreeMap<>(Map.of(
                KEY_COLUMNS,
                keyColumns().toString(),
                JOB,
                isAccepted ? ACCEPTED + blueprint.digest() : blueprint.digest()));
        now.forEach((label, numbering) -> memo.put(
                label,
                label.equals(TARGET)
                        ? numbering.text()
                        : numbering
                                .notBehind(Numbering.parse(before.getOrDefault(label, numbering.text())))
                                .text()));
        Memos.write(connection, claim, memoName, MEMO, Json.write(memo));
    }
}
