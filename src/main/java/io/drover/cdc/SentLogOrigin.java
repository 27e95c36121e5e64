package io.drover.cdc;

import io.drover.dialect.Database;
import io.drover.dialect.Identities;
import io.drover.state.Memos;
import io.drover.state.SentKeys;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a {@link SentLog} may lack keys that its sink holds. No comparison can find those, so that is a problem
 * of every session until the log is removed. For the tables of one session.
 */
final class SentLogOrigin {
    private static final String AFTER_GAP = "gap";
    private static final String RESTORED = "restored";
    private static final String REMEDY = ", so the destination may keep rows that the source has lost: empty it and run"
            + " \"drover cdc uninstall --consumer\", or, if you know that it has no such rows, run the job once with"
            + " \"reconcile: never\". Changes are still sent.";

    /** The lineage is empty if the login may not read it. */
    private record Origin(String table, String lineage) {
        static Origin parse(String memo) {
            String[] parts = memo.split("/", -1);
            return new Origin(parts[0], parts[1]);
        }

        String toMemo() {
            return table + "/" + lineage;
        }

        boolean contradicts(Origin other) {
            return !table.equals(other.table)
                    || (!lineage.isEmpty() && !other.lineage.isEmpty() && !lineage.equals(other.lineage));
        }
    }

    private final Database home;
    private @Nullable Map<List<String>, String> stored;
    private @Nullable Origin present;

    SentLogOrigin(Database home) {
        this.home = home;
    }

    /** Whether the consumer was uninstalled, so that it begins again although its state tells of a gap. */
    boolean wasUninstalled(Feed feed) throws SQLException {
        return SentKeys.REMOVED.equals(memoOf(feed));
    }

    private @Nullable String memoOf(Feed feed) throws SQLException {
        if (stored == null) {
            stored = Memos.readAll(home, SentKeys.ORIGIN);
        }
        return stored.get(List.of(feed.claim.before().id(), SentKeys.ORIGIN));
    }

    /** For a new log. After a gap, it cannot have the keys that left during the gap. */
    void begin(Feed feed, boolean isAfterGap) throws SQLException {
        record(feed, isAfterGap ? AFTER_GAP : present().toMemo());
    }

    private void record(Feed feed, String memo) throws SQLException {
        home.transaction(connection -> Memos.write(connection, feed.claim, SentKeys.ORIGIN, SentKeys.ORIGIN, memo));
        report(feed, memo);
    }

    /** For the log of an earlier session, which may lack a send that this process remembers. */
    void check(Feed feed, boolean lacksSend) throws SQLException {
        String memo = memoOf(feed);
        if (lacksSend) {
            record(feed, RESTORED);
        } else if (memo == null || wasUninstalled(feed)) {
            begin(feed, false);
        } else {
            report(feed, memo);
        }
    }

    private void report(Feed feed, String memo) throws SQLException {
        String problem;
        if (memo.equals(AFTER_GAP)) {
            problem = "Its log of sent keys began only after a gap in its changes" + REMEDY;
        } else if (memo.equals(RESTORED) || Origin.parse(memo).contradicts(present())) {
            problem = "Its log of sent keys in " + home.label() + " may have been put back from a backup" + REMEDY;
        } else {
            return;
        }
        feed.report.withdraw(problem);
        feed.report.problem(problem);
    }

    private Origin present() throws SQLException {
        if (present == null) {
            Identities identities = home.dialect().catalog().identities();
            present = new Origin(identities.creation(home::query, SentKeys.nameIn(home)), lineage(identities));
        }
        return present;
    }

    private String lineage(Identities identities) throws SQLException {
        try {
            return identities.lineage(home::query);
        } catch (SQLException e) {
            home.rethrowIfTransient(e);
            return "";
        }
    }
}
