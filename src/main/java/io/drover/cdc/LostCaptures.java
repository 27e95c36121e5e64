package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.plan.FormerCutovers;
import io.drover.plan.OwnSource;
import io.drover.plan.Share;
import io.drover.state.LiveTables;
import io.drover.state.Memos;
import io.drover.state.Registry;
import io.drover.state.Schedule;
import io.drover.state.TableSources;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.state.Updates;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the tables that a job has followed, and that its source no longer captures. An uninstall of all tables leaves
 * nothing in the source, so there it looks like a restore. Only the consumers' databases can tell the two apart.
 */
public final class LostCaptures {
    static final String CAUSE = "It was being followed, and the source has lost its capture, as after a restore:"
            + " run \"drover cdc install\" again. If that was on purpose, run \"drover cdc uninstall\" for it once more,"
            + " with --from, --to and --tables.";

    private static final Logger LOG = LoggerFactory.getLogger(LostCaptures.class);
    private static final String UNINSTALLED = "cdc-uninstalled";

    /**
     * One consumer of such a table.
     *
     * @param token of the installation that it followed
     */
    record Lost(TableName table, TableState state, String token, Attachment attachment) {
        /** A backup can bring the same installation back, and following it again moves the checkpoint. */
        private String checkpoint() {
            return Long.toString(attachment.checkpoint());
        }
    }

    private final CdcContext context;
    private final Job job;
    private final Database source;
    private final Set<TableName> captured;

    public LostCaptures(CdcContext context, Job job) throws SQLException {
        this.context = context;
        this.job = job;
        this.source = context.database(job.from());
        this.captured = new Registry(source).read().keySet();
    }

    /** Without those that were uninstalled or cut over. A database that does not answer is left out. */
    List<Lost> find() {
        return find(homes());
    }

    /** The same, by what some of the consumers' databases record. */
    List<Lost> find(List<Endpoint> homes) {
        List<Lost> all = new ArrayList<>();
        List<TableName> cutOver = new ArrayList<>();
        for (Endpoint endpoint : homes) {
            try {
                Database home = context.database(endpoint);
                TableStates states = TableStates.read(home);
                List<Lost> lost = findIn(home, states);
                if (!lost.isEmpty()) {
                    LiveTables live = LiveTables.read(
                                    home,
                                    lost.stream().map(it -> it.state().target()).toList())
                            .and(FormerCutovers.read(source, home, states));
                    lost.stream()
                            .filter(it -> live.over(it.state().target()).isPresent())
                            .forEach(it -> cutOver.add(it.table()));
                    all.addAll(lost);
                }
            } catch (SQLException | DroverException e) {
                LOG.warn("Cannot read which tables {} has followed: {}", endpoint.label(), Failures.describe(e));
            }
        }
        all.removeIf(it -> cutOver.contains(it.table()));
        return all;
    }

    /**
     * Records that those which the other job names too were uninstalled on purpose. The last uninstall speaks for all,
     * since it drops the marks of earlier ones.
     */
    public void recordUninstall(Job uninstalled, JobReport report) {
        for (Endpoint endpoint : homes()) {
            try {
                Database home = context.database(endpoint);
                List<Lost> lost = findIn(home, TableStates.read(home)).stream()
                        .filter(it -> captured.isEmpty()
                                || specsOf(uninstalled, it.table()).findAny().isPresent())
                        .toList();
                if (!lost.isEmpty()) {
                    home.transaction(connection -> Updates.together(
                            connection,
                            lost,
                            it -> Memos.write(connection, it.state(), UNINSTALLED, it.token(), it.checkpoint())));
                }
            } catch (SQLException | DroverException e) {
                report.note("The uninstall could not be recorded in " + endpoint.label() + " (" + Failures.describe(e)
                        + "), so the status of job " + job.name() + " may show a failure: run this command again.");
            }
        }
    }

    private List<Endpoint> homes() {
        return Following.homesOf(context, job).stream().distinct().toList();
    }

    private List<Lost> findIn(Database home, TableStates states) throws SQLException {
        if (!states.isStored()) {
            return List.of();
        }
        Map<String, TableState> byId = new HashMap<>();
        states.all().forEach(state -> byId.put(state.id(), state));
        TableSources sources = TableSources.read(home, states);
        Map<List<String>, String> uninstalled = Memos.readAll(home, UNINSTALLED);
        List<Lost> lost = new ArrayList<>();
        Attachment.allIn(home).forEach((key, attachment) -> {
            TableState state = byId.get(key.get(0));
            if (state != null) {
                sourceOf(state, attachment, sources.of(states.of(TableState.tableOf(state.target()))))
                        .filter(table -> !captured.contains(table) && isOfJob(table, state))
                        .map(table -> new Lost(table, state, key.get(1), attachment))
                        .filter(it -> !it.checkpoint().equals(uninstalled.get(key)))
                        .ifPresent(lost::add);
            }
        });
        List<Lost> unmarked = new ArrayList<>();
        for (Lost it : lost) {
            if (captured.isEmpty() || !new Schedule(source).wasUninstalled(it.table(), it.token())) {
                unmarked.add(it);
            }
        }
        return unmarked;
    }

    /** Empty if it is another database's. The job's name finds a source that was restored under another name or URL. */
    private Optional<TableName> sourceOf(TableState state, Attachment attachment, List<TableSources.Source> known) {
        String label = labelOf(state, attachment, known);
        String database = source.facts().database();
        boolean isHere = label.startsWith(database + ".");
        boolean isOnServer = known.isEmpty() || known.stream().anyMatch(it -> OwnSource.isOnServerOf(it, job, source));
        boolean isByName = state.job().equals(job.name()) && !job.name().equals(Following.JOB_OF_FLAGS);
        if (!label.contains(".") || !(isByName || (isHere && isOnServer))) {
            return Optional.empty();
        }
        String former = isHere ? database : label.substring(0, label.indexOf('.'));
        TableName table = TableSources.tableName(former, label);
        return Optional.of(
                !source.dialect().ddl().hasSchemas() && table.schema().equals(former)
                        ? new TableName(source.facts().schema(), table.name())
                        : table);
    }

    /** A sink has the source table in its state's name, and the way back of a cut-over has had no load. */
    private static String labelOf(TableState state, Attachment attachment, List<TableSources.Source> known) {
        String name = state.target().name();
        String sink = " to " + attachment.consumer();
        if (name.endsWith(sink)) {
            return name.substring(0, name.length() - sink.length());
        }
        return known.size() == 1 && !TableState.isPart(state.target())
                ? known.get(0).table()
                : state.load().source();
    }

    private boolean isOfJob(TableName table, TableState state) {
        TableName name = state.target();
        return specsOf(job, table)
                .anyMatch(spec -> !TableState.isPart(name)
                        || Share.stateName(spec, TableState.tableOf(name)).equals(name));
    }

    /** By the patterns alone, since a restore may have taken the table too. */
    private static Stream<TableSpec> specsOf(Job job, TableName table) {
        return job.exclude().stream().map(TablePattern::parse).anyMatch(pattern -> pattern.matches(table))
                ? Stream.empty()
                : job.tables().stream()
                        .filter(spec -> TablePattern.parse(spec.pattern()).matches(table));
    }
}
