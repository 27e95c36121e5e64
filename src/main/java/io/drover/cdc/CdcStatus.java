package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.capture.Audit;
import io.drover.capture.Captured;
import io.drover.capture.Chosen;
import io.drover.dialect.Database;
import io.drover.dialect.Positions;
import io.drover.job.Job;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.state.Registration;
import io.drover.state.Schedule;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How far one consumer of one captured table is behind.
 *
 * @param consumer empty if the table has none yet
 * @param state {@code waiting} for a first consumer, {@code failed}, or the consumer's stage. One that has not been in step for a minute is not {@code following}, but {@code behind}, or {@code idle} if nothing waits.
 * @param backlog committed shadow rows that it has not acknowledged
 * @param lag the age of the oldest of them
 * @param problem why it has stopped, and what to do; empty if it has not
 * @param isCaptureBroken whether the problem is that the table's changes cannot be captured
 */
public record CdcStatus(
        String table,
        String consumer,
        String state,
        long backlog,
        Duration lag,
        long rejects,
        String syncedAt,
        String problem,
        boolean isCaptureBroken) {

    private static final String FAILED = "failed";
    private static final String IDLE = "idle";
    private static final String BEHIND = "behind";

    /** A follower that is in step says so every few seconds. */
    private static final Duration MAX_SILENCE = Duration.ofMinutes(1);

    /** As the source has it, but a table also fails if the job has followed it and its capture is lost. */
    public static List<CdcStatus> of(CdcContext context, Job job) throws SQLException {
        Database source = context.database(job.from());
        List<CdcStatus> all = new ArrayList<>(of(job, source));
        for (LostCaptures.Lost lost : new LostCaptures(context, job).find()) {
            String name = source.display(lost.table());
            all.removeIf(it -> it.table().equals(name) && it.consumer().isEmpty());
            all.add(captureBroken(name, lost.attachment().consumer(), 0, "", LostCaptures.CAUSE));
        }
        all.sort(Comparator.comparing(CdcStatus::table));
        return all;
    }

    /** Of each consumer of the job's tables, whichever job it is of. It asks only the source, and writes nothing. */
    public static List<CdcStatus> of(Job job, Database source) throws SQLException {
        Set<TableName> seen = new HashSet<>();
        JobReport missing = new JobReport(job.name());
        List<Chosen> chosen = Chosen.of(job, source, missing).stream()
                .filter(table -> seen.add(table.table()))
                .toList();
        Audit audit = new Audit(source, chosen);
        Map<TableName, List<Schedule.Entry>> entries =
                new Schedule(source).read(audit.outcome().keySet());
        List<CdcStatus> all = new ArrayList<>(ofCaptured(source, audit.captured(), entries));
        audit.broken().forEach((table, cause) -> {
            String name = source.display(table.table());
            List<Schedule.Entry> consumers = entries.getOrDefault(table.table(), List.of());
            consumers.forEach(it -> all.add(captureBroken(name, it.consumer(), it.rejects(), it.syncedAt(), cause)));
            if (consumers.isEmpty()) {
                all.add(captureBroken(name, "", 0, "", cause));
            }
        });
        audit.uncaptured().forEach(it -> all.add(withoutConsumer(source.display(it.table()), "not installed", "")));
        missing.tables().forEach(it -> all.add(withoutConsumer(it.source(), FAILED, String.join(" ", it.problems()))));
        all.sort(Comparator.comparing(CdcStatus::table));
        return all;
    }

    /** Whether it is going, and has something left to do. */
    boolean isBehind() {
        return problem.isEmpty() && (backlog > 0 || !isCopied());
    }

    /** Whether it needs nothing but its backlog. */
    public boolean isCopied() {
        return Set.of(nameOf(Schedule.Stage.FOLLOWING), IDLE, BEHIND).contains(state);
    }

    public boolean hasFailed() {
        return state.equals(FAILED);
    }

    /** Why a job fails whose changes cannot all be captured; empty if they can. */
    public static String captureFailure(List<CdcStatus> statuses) {
        return statuses.stream()
                .filter(CdcStatus::isCaptureBroken)
                .map(it -> it.table() + ": " + it.problem())
                .findFirst()
                .orElse("");
    }

    private static CdcStatus captureBroken(String table, String consumer, long rejects, String syncedAt, String cause) {
        return new CdcStatus(table, consumer, FAILED, 0, Duration.ZERO, rejects, syncedAt, cause, true);
    }

    private static CdcStatus withoutConsumer(String table, String state, String problem) {
        return new CdcStatus(table, "", state, 0, Duration.ZERO, 0, "", problem, false);
    }

    private record Place(ShadowTable shadow, Schedule.Entry entry) {}

    /** Only the tables that have a backlog cost a query. */
    private static List<CdcStatus> ofCaptured(
            Database source, List<Captured> tables, Map<TableName, List<Schedule.Entry>> entries) throws SQLException {
        Positions positions = source.dialect().capture().positions();
        List<Place> places = new ArrayList<>();
        for (Captured table : tables) {
            Schedule.Entry nobody = Schedule.Entry.starting(
                    table.registration(), "", Schedule.Stage.COPYING, positions.beginning(), 0, Duration.ZERO);
            entries.getOrDefault(table.name(), List.of(nobody))
                    .forEach(entry -> places.add(new Place(new ShadowTable(source, table), entry)));
        }
        Set<Schedule.Entry> behind = ShadowTable.having(
                        source,
                        places,
                        it -> it.shadow().table().shadow().name(),
                        it -> positions.after(it.entry().position()))
                .stream()
                .map(Place::entry)
                .collect(Collectors.toSet());
        OffsetDateTime now = source.get(source.dialect().server()::now);
        List<CdcStatus> all = new ArrayList<>();
        for (Place place : places) {
            Schedule.Entry entry = place.entry();
            ShadowTable.Backlog backlog = behind.contains(entry)
                    ? place.shadow().backlog(entry.position(), now)
                    : new ShadowTable.Backlog(0, Duration.ZERO);
            all.add(new CdcStatus(
                    source.display(entry.table()),
                    entry.consumer(),
                    stateOf(entry, place.shadow().table().registration(), backlog.rows(), now.toInstant()),
                    backlog.rows(),
                    backlog.age(),
                    entry.rejects(),
                    entry.syncedAt(),
                    entry.failure(),
                    false));
        }
        return all;
    }

    private static String stateOf(Schedule.Entry entry, Registration table, long backlog, Instant now) {
        if (entry.consumer().isEmpty()) {
            return "waiting";
        }
        if (!entry.failure().isEmpty()) {
            return FAILED;
        }
        Schedule.Stage stage = entry.gaps() == table.gaps() ? entry.stage() : Schedule.Stage.COMPARING;
        boolean isSilent = entry.syncedAt().isEmpty()
                || Instant.parse(entry.syncedAt()).plus(MAX_SILENCE).isBefore(now);
        if (stage == Schedule.Stage.FOLLOWING && isSilent) {
            return backlog > 0 ? BEHIND : IDLE;
        }
        return nameOf(stage);
    }

    private static String nameOf(Schedule.Stage stage) {
        return Names.lower(stage.name());
    }
}
