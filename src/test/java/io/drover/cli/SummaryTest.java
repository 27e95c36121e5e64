package io.drover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.apply.JobReport;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class SummaryTest {
    @Test
    void aJobThatFollowsIsRunningAndItsNotesAreShown() {
        JobReport report = new JobReport("live");
        report.table("item", "item", 0).note("Column w was added.");
        StringWriter text = new StringWriter();

        Summary.print(report, new PrintWriter(text));

        assertThat(text.toString()).containsPattern("Job live .* running").contains("item: Column w was added.");
    }
}
