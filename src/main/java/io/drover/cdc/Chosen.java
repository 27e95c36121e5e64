package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.dialect.Database;
import io.drover.job.CdcOptions;
import io.drover.job.Job;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.model.TableName;
import io.drover.plan.Selection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * A source table that a job names.
 *
 * @param isNamed whether by its name, rather than by a wildcard
 */
record Chosen(TableSpec spec, TableName table, boolean isNamed) {

    /** The job's tables. A pattern that names none fails in the report. */
    static List<Chosen> of(Job job, Database source, JobReport report) throws SQLException {
        Selection selection = new Selection(job, source);
        selection
                .missing()
                .forEach(refusal -> report.table(refusal.source(), "", 0).fail(refusal.cause()));
        return selection.picks().stream()
                .map(pick -> new Chosen(
                        pick.spec(),
                        pick.source(),
                        !TablePattern.parse(pick.spec().pattern()).hasWildcard()))
                .toList();
    }

    CdcOptions options() {
        return Objects.requireNonNull(spec.sync().cdc());
    }
}
