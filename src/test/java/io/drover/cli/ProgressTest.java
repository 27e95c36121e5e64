package io.drover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.apply.JobReport;
import io.drover.apply.TableReport;
import io.drover.model.Tally;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressTest {
    private final JobReport report = new JobReport("job");
    private final TableReport table = report.table("item", "item", 12_000);

    @Test
    void theRateLeavesOutWhatAnEarlierRunCopied() {
        table.startFrom(rows(2_000));
        table.add(rows(1_000));

        assertThat(Progress.line(report, Duration.ofSeconds(10), false))
                .isEqualTo("25%, 3,000 rows, 100 rows/s, ETA 0:01:30");
        assertThat(Progress.line(report, Duration.ofSeconds(10), true)).startsWith("[######------------------] 25%");
    }

    @Test
    void pastTheEstimateThereIsNoShareToShow() {
        table.add(rows(13_000));

        assertThat(Progress.line(report, Duration.ofSeconds(10), true)).isEqualTo("13,000 rows, 1,300 rows/s");
    }

    @Test
    void aLaterEstimateCountsFromWhatHasBeenRead() {
        table.add(rows(1_000));
        table.expect(1_000);

        assertThat(Progress.line(report, Duration.ofSeconds(10), false)).startsWith("50%");
    }

    private static Tally rows(long count) {
        return new Tally(count, count, 0, 0, 0, 0);
    }
}
