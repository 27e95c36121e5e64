package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.capture.PatientDdl;
import io.drover.copy.Provenance;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Failures;
import io.drover.model.ForeignKey;
import io.drover.model.Json;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.plan.Planner;
import io.drover.plan.TablePlan;
import io.drover.state.Memos;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Has the foreign keys that Drover created at a target follow the source's. A key is dropped when the source drops it,
 * since it would reject what the source accepts. It is put back when the source has it again. A user's key is left alone.
 */
final class CopiedKeys {
    private static final String MEMO = "cdc-keys";

    /** It is marked as dropped before its DROP and until after its ADD, so that a kill in between loses no key. */
    private record Copied(ForeignKey key, boolean isDropped) {}

    private final Session session;
    private final Database source;
    private final Database target;
    private final List<Planned> tables;
    private final TableStates states;
    private final Map<List<String>, String> memos;
    private boolean hasAltered;

    private CopiedKeys(Session session, List<Planned> tables, TableStates states) throws SQLException {
        JobRun job = session.job();
        this.session = session;
        this.source = job.source();
        this.target = job.target();
        this.tables = tables;
        this.states = states;
        this.memos = states.isStored() ? Memos.readAll(target, MEMO) : Map.of();
    }

    /** Also records the keys of each table that is still as Drover created it. Tells whether the plans are outdated. */
    static boolean follow(Session session, List<Planned> tables, TableStates states) throws SQLException {
        CopiedKeys keys = new CopiedKeys(session, tables, states);
        for (Planned table : tables) {
            keys.follow(table);
        }
        return keys.hasAltered;
    }

    private void follow(Planned table) throws SQLException {
        TablePlan plan = table.plan();
        Table existing = plan.existing();
        TableState state = states.of(plan.name());
        if (existing == null
                || state.content().origin() != TableState.Origin.CREATED
                || !state.content()
                        .source()
                        .equals(Planner.sourceLabel(source, plan.source().name()))
                || source.dialect().catalog().hiddenParts(plan.source()).isPresent()) {
            return;
        }
        List<Copied> keys = keysOf(state, existing);
        for (int i = 0; i < keys.size(); i++) {
            ForeignKey key = keys.get(i).key();
            boolean isWanted = plan.source().foreignKeys().stream().anyMatch(it -> isOriginal(it, key, plan));
            boolean isPresent = existing.foreignKeys().stream().anyMatch(it -> isSame(it, key));
            Ddl ddl = target.dialect().ddl();
            if (isPresent && !isWanted) {
                keys.set(i, new Copied(key, true));
                store(state, keys);
                alter(
                        table,
                        Ddl.Bracket.NONE,
                        ddl.dropForeignKey(key),
                        key,
                        "dropped, as the source no longer has a key on these columns");
            } else if (isWanted
                    && keys.get(i).isDropped()
                    && (isPresent
                            || alter(
                                    table,
                                    ddl.withoutForeignKeyChecks(),
                                    ddl.addForeignKey(key),
                                    key,
                                    "put back, as the source has it again"))) {
                keys.set(i, new Copied(key, false));
                store(state, keys);
            }
        }
    }

    /** Once a table has been altered, only the memo tells which of its keys are Drover's. */
    private List<Copied> keysOf(TableState state, Table existing) throws SQLException {
        List<Copied> keys = new ArrayList<>();
        String memo = memos.get(List.of(state.id(), purpose(state)));
        if (Provenance.hasItsParts(target, state.content(), existing)) {
            existing.foreignKeys().forEach(key -> keys.add(new Copied(key, false)));
            if (!keys.isEmpty() && !toJson(keys).equals(memo)) {
                store(state, keys);
            }
        } else if (memo != null) {
            ((List<?>) Objects.requireNonNull(Json.read(memo))).forEach(it -> keys.add(parse((List<?>) it, existing)));
        }
        return keys;
    }

    private static boolean isSame(ForeignKey one, ForeignKey other) {
        return one.name().equals(other.name())
                && one.columns().equals(other.columns())
                && one.parent().equals(other.parent());
    }

    /** Names differ between engines, so the columns decide, and the parent too if it is in the job. */
    private boolean isOriginal(ForeignKey atSource, ForeignKey copy, TablePlan child) {
        List<TableName> parents = tables.stream()
                .filter(it -> it.plan().name().equals(copy.parent()))
                .map(it -> it.table().name())
                .toList();
        Set<String> columns = child.fields().stream()
                .filter(field -> field.source() != null && copy.columns().contains(field.name()))
                .map(field -> field.sourceColumn().name())
                .collect(Collectors.toSet());
        return columns.equals(Set.copyOf(atSource.columns()))
                && (parents.isEmpty() || parents.contains(atSource.parent()));
    }

    /** A refusal stops no table: the rows that the key then keeps out are rejected. */
    private boolean alter(Planned table, Ddl.Bracket bracket, String statement, ForeignKey key, String deed)
            throws SQLException {
        TableReport report = session.reportOf(table.table(), table.plan().name());
        try {
            PatientDdl.run(target, bracket, List.of(statement));
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            report.problem("Foreign key " + key.name() + " should be " + deed + ", and the target refuses ("
                    + Failures.describe(e) + "). Run this there: " + statement);
            return false;
        }
        report.note("Foreign key " + key.name() + " was " + deed + ".");
        hasAltered = true;
        return true;
    }

    private void store(TableState state, List<Copied> keys) throws SQLException {
        target.transaction(connection -> Memos.write(connection, state, MEMO, purpose(state), toJson(keys)));
    }

    /** It stays the same until Drover creates the table anew with other parts. */
    private static String purpose(TableState state) {
        return state.content().partsDigest();
    }

    /** The table's own schema is left out, so that a database restored under another name keeps its record. */
    private static String toJson(List<Copied> keys) {
        return Json.write(keys.stream()
                .map(it -> List.of(
                        it.key().name(),
                        it.key().columns(),
                        it.key().parent().schema().equals(it.key().child().schema())
                                ? ""
                                : it.key().parent().schema(),
                        it.key().parent().name(),
                        it.key().parentColumns(),
                        it.key().onDelete().name(),
                        it.key().onUpdate().name(),
                        it.key().timing().name(),
                        it.isDropped()))
                .toList());
    }

    private static Copied parse(List<?> parts, Table child) {
        String schema = (String) parts.get(2);
        ForeignKey key = new ForeignKey(
                (String) parts.get(0),
                child.name(),
                texts(parts.get(1)),
                new TableName(schema.isEmpty() ? child.name().schema() : schema, (String) parts.get(3)),
                texts(parts.get(4)),
                ForeignKey.Action.valueOf((String) parts.get(5)),
                ForeignKey.Action.valueOf((String) parts.get(6)),
                ForeignKey.Timing.valueOf((String) parts.get(7)));
        return new Copied(key, (Boolean) parts.get(8));
    }

    private static List<String> texts(Object list) {
        return ((List<?>) list).stream().map(String.class::cast).toList();
    }
}
