package io.drover.sync;

import io.drover.apply.Pause;
import io.drover.dialect.Database;
import io.drover.dialect.Identities;
import io.drover.dialect.Identities.Version;
import io.drover.dialect.Sql;
import io.drover.model.Json;
import io.drover.model.TableName;
import io.drover.state.Claim;
import io.drover.state.Memos;
import io.drover.state.TableState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The {@link Identities} of an incremental run's two tables, by which the next run tells whether its watermark holds. */
final class TableVersions {
    private static final String MEMO = "versions";

    private final Pairing pairing;
    private final String history;
    private final Version source;
    private final Version target;

    /** It must be made before any row is read. */
    TableVersions(Pairing pairing) throws SQLException {
        this.pairing = pairing;
        Database from = pairing.source().database();
        Identities identities = from.dialect().catalog().identities();
        TableName table = pairing.source().table().name();
        this.history = historyOf(from);
        this.source = identities
                .definitions(from::query, List.of(table))
                .getOrDefault(table, Version.UNKNOWN)
                .and(identities.storage(from::query, List.of(table)).getOrDefault(table, Version.UNKNOWN));
        this.target = readTarget(pairing.target().database()::query);
        Pause.of(Identities.delayFor(List.of(source, target)));
    }

    /** Empty if the login may not read it. */
    private static String historyOf(Database source) throws SQLException {
        try {
            return source.dialect().catalog().identities().history(source::query);
        } catch (SQLException e) {
            source.rethrowIfTransient(e);
            return "";
        }
    }

    private Version readTarget(Sql.Source session) throws SQLException {
        TableName table = pairing.target().table().name();
        Identities identities = pairing.target().database().dialect().catalog().identities();
        return identities.storage(session, List.of(table)).getOrDefault(table, Version.UNKNOWN);
    }

    /** What has happened since a run that left a watermark, if anything has. Earlier releases stored no versions. */
    Optional<String> changeSince(TableState state) throws SQLException {
        if (!pairing.target().within(List.of()).hasMoreThan(0)) {
            return Optional.of("The target table is empty");
        }
        List<?> before = Memos.read(pairing.target().database(), state, MEMO, pairing.purpose())
                .<List<?>>map(json -> (List<?>) Objects.requireNonNull(Json.read(json)))
                .orElse(parts(target));
        if (!target.digest().equals(before.get(2))) {
            return Optional.of("The target table was truncated, rebuilt or replaced");
        } else if (!source.digest().equals(before.get(1))) {
            return Optional.of("The source table was altered, truncated or replaced");
        }
        return history.equals(before.get(0)) ? Optional.empty() : Optional.of("The source was restarted or restored");
    }

    /** The run may have set the target's counter, which must not pass for someone else's change. */
    void remember(Connection connection, Claim claim) throws SQLException {
        boolean mayHaveMoved = target.followsCounter()
                && pairing.target().table().columns().stream().anyMatch(column -> column.identity() != null);
        Version last = mayHaveMoved ? readTarget(Sql.on(connection)) : target;
        Memos.write(connection, claim, MEMO, pairing.purpose(), Json.write(parts(last)));
    }

    private List<String> parts(Version ofTarget) {
        return List.of(history, source.digest(), ofTarget.digest());
    }
}
