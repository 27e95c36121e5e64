package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.Schedule;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How far one consumer of one captured table is behind.
 *
 * @param consumer empty if the table has none yet
 * @param state {@code waiting} for a first consumer, {@code failed}, or the consumer's stage
 * @param backlog committed shadow rows that it has not acknowledged
 * @param lag the age of the oldest of them
 * @param problem why it has stopped, and what to do; empty if it has not
 */
public record CdcStatus(
        String table,
        String consumer,
        String state,
        long backlog,
        Duration lag,
        long rejects,
        String syncedAt,
        String problem) {

    /** Of each consumer of the job's tables, whichever job it is of. It writes nothing. */
    public static List<CdcStatus> of(Job job, Database source) throws SQLException {
        Set<TableName> seen = new HashSet<>();
        List<Chosen> chosen = Chosen.of(job, source, new JobReport(job.name())).stream()
                .filter(table -> seen.add(table.table()))
                .toList();
        Audit audit = new Audit(source, chosen);
        Map<TableName, List<Schedule.Entry>> entries =
                new Schedule(source).read(audit.outcome().keySet());
        OffsetDateTime now = source.get(source.dialect().server()::now);
        List<CdcStatus> all = new ArrayList<>();
        for (Captured table : audit.captured()) {
            ShadowTable shadow = new ShadowTable(source, table);
            List<Schedule.Entry> consumers = entries.getOrDefault(table.name(), List.of());
            if (consumers.isEmpty()) {
                all.add(of(
                        shadow,
                        now,
                        "waiting",
                        Schedule.Entry.starting(
                                table.registration(),
                                "",
                                Schedule.Stage.COPYING,
                                shadow.positions().beginning(),
                                0,
                                Duration.ZERO)));
            }
            for (Schedule.Entry entry : consumers) {
                all.add(of(
                        shadow,
                        now,
                        entry.failure().isEmpty() ? Names.lower(entry.stage().name()) : "failed",
                        entry));
            }
        }
        audit.broken()
                .forEach((table, cause) -> all.add(
                        new CdcStatus(source.display(table.table()), "", "failed", 0, Duration.ZERO, 0, "", cause)));
        audit.uncaptured()
                .forEach(table -> all.add(new CdcStatus(
                        source.display(table.table()), "", "not installed", 0, Duration.ZERO, 0, "", "")));
        all.sort(Comparator.comparing(CdcStatus::table));
        return all;
    }

    private static CdcStatus of(ShadowTable shadow, OffsetDateTime now, String state, Schedule.Entry entry)
            throws SQLException {
        ShadowTable.Backlog backlog = shadow.backlog(entry.position(), now);
        return new CdcStatus(
                shadow.source().display(entry.table()),
                entry.consumer(),
                state,
                backlog.rows(),
                backlog.age(),
                entry.rejects(),
                entry.syncedAt(),
                entry.failure());
    }
}
