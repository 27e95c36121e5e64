package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.job.TableSpec;
import io.drover.model.Flag;
import io.drover.model.Json;
import io.drover.model.Names;
import io.drover.model.Secrets;
import io.drover.model.Table;
import io.drover.state.TableSources.Extent;
import io.drover.state.TableSources.Source;
import io.drover.transform.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes a job's source in the form in which the target records it. */
public final class OwnSource {
    private OwnSource() {}

    /** What the target records once the job has written a planned table. */
    public static Source of(Job job, Database source, Database target, TablePlan table) {
        return of(job, source, table.spec(), table.source(), table.existing(), conditionOf(table, source, target))
                .withAddressesIn(table.knownSources());
    }

    /** Enough to compare with the recorded sources. A draft has no condition yet. */
    static Source of(Job job, Database source, Draft draft) {
        return of(job, source, draft.spec, draft.source, draft.existing, "");
    }

    private static Source of(
            Job job, Database source, TableSpec spec, Table from, @Nullable Table existing, String condition) {
        Share share = Share.of(spec, from, existing);
        Extent extent = extentOf(spec, share);
        // No condition bounds a job that deletes nothing, and it may read another table in each round.
        boolean isKnownByName = share.isWholeTable() && spec.keepsExtraRows();
        String name = isKnownByName ? Names.lower(job.name()) : "";
        String rows = isKnownByName ? spec.pattern() : share.isWholeTable() ? spec.where() : null;
        // Several jobs may read one table, each under its own condition.
        boolean isOneOfSeveral = share.constants().isEmpty() && !condition.isEmpty();
        return new Source(
                source.facts().database(),
                serverOf(source),
                List.of(addressOf(job.from().url())),
                isKnownByName || spec.query() != null ? "" : Planner.sourceLabel(source, from.name()),
                extent,
                Names.digest(Json.write(Arrays.asList(extent.name(), share.id(), name, rows)), 16),
                name + share.constants() + (isOneOfSeveral ? "\n" + Names.lower(job.name()) : ""),
                condition);
    }

    /** Whether a recorded source is on the server that the job reads. */
    public static boolean isOnServerOf(Source recorded, Job job, Database source) {
        return recorded.isOn(serverOf(source), List.of(addressOf(job.from().url())));
    }

    static String serverOf(Database database) {
        return Names.digest(
                database.facts().instance() + database.dialect().server().incarnation(), 16);
    }

    static String addressOf(String url) {
        return Names.digest(Secrets.maskWrittenOut(url), 16);
    }

    private static Extent extentOf(TableSpec spec, Share share) {
        return switch (spec.load()) {
            case APPEND -> Extent.APPENDED;
            case UPSERT, INSERT, UPDATE, DELETE -> Extent.SHARE;
            case REPLACE, REPLACE_OWN, MIGRATE ->
                !share.isWholeTable() || (spec.load() == TableSpec.Load.MIGRATE && spec.takesIds())
                        ? Extent.SHARE
                        : spec.where() != null || spec.keepsExtraRows() ? Extent.SOME : Extent.WHOLE;
        };
    }

    /** The target's SQL for the job's own rows. The {@code where} of an upsert only says what it reads. */
    private static String conditionOf(TablePlan table, Database source, Database target) {
        List<String> parts = new ArrayList<>();
        Optional.ofNullable(table.spec().sync().targetWhere())
                .or(() -> table.whereAtTarget(source.dialect(), target.dialect())
                        .filter(sql -> table.spec().answersForItsRows()))
                .ifPresent(sql -> parts.add(SourceQuery.enclosed(sql)));
        for (Field field : table.keyFields()) {
            if (field.role() == Field.Role.CONSTANT) {
                Object value = table.mapper(source.dialect(), target.dialect(), () -> Planner.ANY_TIME)
                        .template(Flag.NEW)[table.fields().indexOf(field)];
                if (value != null) {
                    parts.add(target.syntax().keyEquals(List.of(table.target().column(field.name())), List.of(value)));
                }
            }
        }
        return String.join(" AND ", parts);
    }
}
