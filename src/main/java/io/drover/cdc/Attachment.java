package io.drover.cdc;

import io.drover.capture.Captured;
import io.drover.dialect.Database;
import io.drover.model.Json;
import io.drover.state.Claim;
import io.drover.state.Memos;
import io.drover.state.Registration;
import io.drover.state.Schedule;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer's own database remembers of a captured table. It shows when that database is older than the
 * source thinks, as after a restore.
 *
 * @param consumer its name in the schedule table, which stays when its server's address changes
 * @param spec a digest of what the job asks for
 * @param columns the source's, as {@link Declarations#of} gives them
 * @param target null if a release wrote it that did not watch target tables
 */
record Attachment(
        String consumer,
        long checkpoint,
        String spec,
        Map<String, String> columns,
        TargetWatch.@Nullable State target) {
    private static final String MEMO = "cdc";

    /** Reads all of a database's at once, and gives the one for a table, if it has one. */
    static BiFunction<TableState, Registration, Optional<Attachment>> readAll(Database home, TableStates states)
            throws SQLException {
        Map<List<String>, String> memos = states.isStored() ? Memos.readAll(home, MEMO) : Map.of();
        return (state, table) -> Optional.ofNullable(memos.get(List.of(state.id(), table.token())))
                .map(Attachment::parse);
    }

    /** By the id of each table's state. The database must have the state tables. */
    static Map<String, String> consumersIn(Database home) throws SQLException {
        Map<String, String> consumers = new HashMap<>();
        allIn(home).forEach((key, it) -> consumers.put(key.get(0), it.consumer()));
        return consumers;
    }

    /** By the id of the table's state and the token of its capture. The database must have the state tables. */
    static Map<List<String>, Attachment> allIn(Database home) throws SQLException {
        Map<List<String>, Attachment> all = new HashMap<>();
        Memos.readAll(home, MEMO).forEach((key, memo) -> all.put(key, parse(memo)));
        return all;
    }

    @SuppressWarnings("unchecked")
    private static Attachment parse(String json) {
        List<?> parts = (List<?>) Objects.requireNonNull(Json.read(json));
        return new Attachment(
                (String) parts.get(0),
                ((Number) parts.get(1)).longValue(),
                (String) parts.get(2),
                (Map<String, String>) parts.get(3),
                parts.size() > 5 ? new TargetWatch.State((String) parts.get(4), (Boolean) parts.get(5)) : null);
    }

    Attachment withTarget(TargetWatch.State value) {
        return new Attachment(consumer, checkpoint, spec, columns, value);
    }

    TargetWatch.State targetOrNone() {
        return Objects.requireNonNullElse(target, TargetWatch.State.NONE);
    }

    void write(Connection connection, Claim claim, Captured table, long newCheckpoint) throws SQLException {
        Memos.write(
                connection,
                claim,
                MEMO,
                table.registration().token(),
                Json.write(List.of(
                        consumer,
                        newCheckpoint,
                        spec,
                        columns,
                        targetOrNone().storage(),
                        targetOrNone().hasRows())));
    }

    /**
     * Whether both databases are at the same checkpoint, for a job with this digest. A checkpoint raises the source's
     * number, then this one past it, and then the source's again. So a kill leaves them at most one apart, and a backup
     * of either that lacks a whole checkpoint is two behind.
     */
    boolean agreesWith(Schedule.Entry entry, String specDigest) {
        return spec.equals(specDigest) && Math.abs(checkpoint - entry.checkpoint()) <= (target == null ? 0 : 1);
    }
}
