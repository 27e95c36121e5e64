package io.drover.sync;

import io.drover.apply.JobRun;
import io.drover.job.SyncOptions;
import io.drover.plan.SourceRule;
import io.drover.state.TableState;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Chooses the cheapest search that suits a table and a run. */
final class Searches {
    /** Below this, fetching a table costs less than digesting it. */
    private static final long FEWEST_ROWS_TO_DIGEST = 10_000;

    private Searches() {}

    static Search choose(SyncRun run, Pairing pairing, TableState state, Consumer<String> notes) throws SQLException {
        if (run.purpose().proves()) {
            return Search.ofEverything(pairing);
        }
        JobRun job = run.job();
        SyncOptions.Watermark watermark = pairing.plan().spec().sync().watermark();
        return watermark == null
                ? complete(pairing, state, run.cache())
                : new WatermarkSearch(
                        pairing,
                        state,
                        watermark,
                        SourceRule.replacesAnother(job.job(), job.source(), job.target(), pairing.plan()),
                        () -> complete(pairing, state, run.cache()),
                        notes);
    }

    /** One that sees every difference. */
    static Search complete(Pairing pairing, TableState state, @Nullable DigestCache cache) throws SQLException {
        Optional<Search> search = Optional.empty();
        if (isLarge(pairing.target())) {
            search = RangeSearch.of(pairing, cache);
            search = search.isPresent() ? search : BucketSearch.of(pairing, state);
        }
        return search.orElseGet(() -> Search.ofEverything(pairing));
    }

    /** Statistics may be missing, so a table that seems small is asked. */
    private static boolean isLarge(Side side) throws SQLException {
        long fewest = Long.getLong("drover.digest.rows", FEWEST_ROWS_TO_DIGEST);
        return side.table().size().rows() > fewest || side.within(List.of()).hasMoreThan(fewest);
    }
}
