package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.apply.Pause;
import io.drover.dialect.Database;
import io.drover.dialect.Identities;
import io.drover.dialect.Identities.Version;
import io.drover.model.DroverException;
import io.drover.model.Flag;
import io.drover.model.TableName;
import io.drover.plan.SourceRule;
import io.drover.state.Schedule;
import io.drover.state.TableState;
import io.drover.sync.Side;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Notices that someone has emptied or replaced a target table. The catalog shows most of that. It may not show a
 * TRUNCATE, and never shows a DELETE, so each table that should have rows is also asked whether it has one. Where jobs
 * share a table only a job's own rows count, since the first job to fill it again would hide the loss from the others.
 */
final class TargetWatch {

    /** What a table was when Drover last looked: its {@link Identities#storage}, and whether it had rows. */
    record State(String storage, boolean hasRows) {
        /** Of a consumer that is no table. */
        static final State NONE = new State("", false);
    }

    /** A feed's table, and how many rows the feed had written and deleted when the table was last asked for one. */
    private record Watched(Planned table, long writes, long deletes) {
        Watched(Planned table, Feed feed) {
            this(table, feed.report.tally().written(), feed.report.flagged(Flag.DELETED));
        }
    }

    private final JobRun job;
    private final Database source;
    private final Database target;

    /** By state name, as are the other maps and sets of target tables here. */
    private final Map<TableName, State> atOpening = new HashMap<>();

    private final Map<Feed, Watched> watched = new LinkedHashMap<>();
    private final Chore probes = new Chore(Duration.ZERO, 10);
    private final Set<TableName> fromOtherSources = new HashSet<>();
    private Set<TableName> sourcesWithRows = Set.of();

    TargetWatch(JobRun job) {
        this.job = job;
        this.source = job.source();
        this.target = job.target();
    }

    /** Looks at the tables before any is copied or compared. */
    void open(List<Planned> tables, Seats seats) throws SQLException {
        List<Planned> existing =
                tables.stream().filter(table -> table.plan().keepsDefinition()).toList();
        atOpening.putAll(read(existing));
        findOtherSources(existing);
        // Earlier releases did not store whether a table had rows, so its source is asked.
        sourcesWithRows = Emptiness.withRows(
                source,
                existing.stream()
                        .filter(table -> !stateAtOpening(table).hasRows()
                                && seats.attachment(table.table(), table.stateName())
                                        .filter(it -> it.target() == null)
                                        .isPresent())
                        .map(table -> table.table().name())
                        .toList());
    }

    private void findOtherSources(List<Planned> tables) {
        fromOtherSources.clear();
        tables.stream()
                .filter(table -> SourceRule.replacesAnother(job.job(), source, target, table.plan()))
                .forEach(table -> fromOtherSources.add(table.stateName()));
    }

    private State stateAtOpening(Planned table) {
        return atOpening.getOrDefault(table.stateName(), State.NONE);
    }

    /** Whether a table was replaced, emptied or filled from another source since the attachment was written. */
    boolean hasChanged(Planned table, Attachment attachment) {
        if (fromOtherSources.contains(table.stateName())) {
            return true;
        }
        State before = attachment.target();
        if (before == null) {
            return sourcesWithRows.contains(table.table().name());
        }
        State now = stateAtOpening(table);
        return !now.storage().equals(before.storage()) || (before.hasRows() && !now.hasRows());
    }

    /** Begins to watch these feeds, which are in the order of their tables. */
    void watch(List<Seats.Wanted> tables, List<Feed> feeds, Seats seats) throws SQLException {
        Map<TableName, State> filled = read(tables.stream()
                .filter(table -> table.entry().stage() != Schedule.Stage.FOLLOWING)
                .map(Seats.Wanted::table)
                .toList());
        for (int i = 0; i < tables.size(); i++) {
            Planned table = tables.get(i).table();
            State state = filled.getOrDefault(table.stateName(), stateAtOpening(table));
            // It may have been emptied while other tables were still being copied.
            boolean wasCopied = tables.get(i).entry().stage() == Schedule.Stage.COPYING
                    && seats.states().of(tables.get(i).seat()).content().rows() > 0;
            feeds.get(i).setTarget(new State(state.storage(), state.hasRows() || wasCopied));
            watched.put(feeds.get(i), new Watched(table, feeds.get(i)));
        }
    }

    private Map<TableName, State> read(List<Planned> tables) throws SQLException {
        Map<TableName, Version> versions = versions(tables);
        Pause.of(Identities.delayFor(versions.values()));
        Set<TableName> withRows = withRows(tables);
        Map<TableName, State> states = new HashMap<>();
        for (Planned table : tables) {
            String storage =
                    versions.getOrDefault(table.plan().name(), Version.UNKNOWN).digest();
            states.put(table.stateName(), new State(storage, withRows.contains(table.stateName())));
        }
        return states;
    }

    private Map<TableName, Version> versions(List<Planned> tables) throws SQLException {
        return tables.isEmpty()
                ? Map.of()
                : target.dialect()
                        .catalog()
                        .identities()
                        .storage(
                                target::query,
                                tables.stream()
                                        .map(table -> table.plan().name())
                                        .distinct()
                                        .toList());
    }

    /** Those of the feeds whose tables have been replaced or emptied. */
    List<Feed> changed(Collection<Feed> feeds) throws SQLException {
        List<Feed> own = going(feeds);
        List<Feed> replaced = replaced(own);
        return replaced.isEmpty() ? emptied(own) : replaced;
    }

    /** Whether that may be why one of these feeds has failed. */
    boolean isAnyReplaced(List<Feed> stopped) throws SQLException {
        return !replaced(stopped.stream().filter(watched::containsKey).toList()).isEmpty();
    }

    private List<Feed> replaced(List<Feed> feeds) throws SQLException {
        Map<TableName, Version> versions = versions(tablesOf(feeds));
        return feeds.stream()
                .filter(feed -> !versions.getOrDefault(tableOf(feed).plan().name(), Version.UNKNOWN)
                        .digest()
                        .equals(feed.target().storage()))
                .toList();
    }

    /** Those whose tables have been emptied. It is asked before a pass, whose rows would hide that. */
    List<Feed> emptiedBeforePass(Collection<Feed> feeds) throws SQLException {
        if (feeds.isEmpty() || !probes.isDue()) {
            return List.of();
        }
        List<Feed> emptied = emptied(going(feeds));
        probes.done();
        return emptied;
    }

    private List<Feed> emptied(List<Feed> feeds) throws SQLException {
        return withoutRows(
                feeds.stream().filter(feed -> feed.target().hasRows()).toList());
    }

    /** Notes which tables a pass has given their first row, or has emptied itself. */
    void afterPass() throws SQLException {
        List<Feed> unsure = new ArrayList<>();
        for (Feed feed : going(watched.keySet())) {
            Watched now = new Watched(tableOf(feed), feed);
            Watched before = watched.getOrDefault(feed, now);
            if (feed.target().hasRows() ? now.deletes() != before.deletes() : now.writes() != before.writes()) {
                unsure.add(feed);
            }
            watched.put(feed, now);
        }
        Set<Feed> empty = Set.copyOf(withoutRows(unsure));
        unsure.forEach(feed -> feed.setTarget(new State(feed.target().storage(), !empty.contains(feed))));
    }

    private List<Feed> withoutRows(List<Feed> feeds) throws SQLException {
        Set<TableName> withRows = withRows(tablesOf(feeds));
        return feeds.stream()
                .filter(feed -> !withRows.contains(tableOf(feed).stateName()))
                .toList();
    }

    /** A table that cannot be read counts as empty. It must not stop the others, and its comparison will say why. */
    private Set<TableName> withRows(List<Planned> tables) throws SQLException {
        Set<TableName> found = new HashSet<>();
        List<TableName> whole = new ArrayList<>();
        for (Planned table : tables) {
            if (!TableState.isPart(table.stateName())) {
                whole.add(table.stateName());
            } else if (hasOwnRows(table)) {
                found.add(table.stateName());
            }
        }
        found.addAll(wholeWithRows(whole));
        return found;
    }

    private boolean hasOwnRows(Planned part) throws SQLException {
        try {
            Side own =
                    part.pairing(job, () -> OffsetDateTime.now(ZoneOffset.UTC)).target();
            return own.hasMoreThan(0);
        } catch (DroverException e) {
            return false;
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            return false;
        }
    }

    private Set<TableName> wholeWithRows(List<TableName> tables) throws SQLException {
        try {
            return Emptiness.withRows(target, tables);
        } catch (SQLException e) {
            target.rethrowIfTransient(e);
            Set<TableName> found = new HashSet<>();
            if (tables.size() > 1) {
                found.addAll(wholeWithRows(tables.subList(0, tables.size() / 2)));
                found.addAll(wholeWithRows(tables.subList(tables.size() / 2, tables.size())));
            }
            return found;
        }
    }

    private List<Feed> going(Collection<Feed> feeds) {
        return feeds.stream()
                .filter(feed -> watched.containsKey(feed) && feed.breaker.isGoing())
                .toList();
    }

    private List<Planned> tablesOf(List<Feed> feeds) {
        return feeds.stream().map(this::tableOf).toList();
    }

    private Planned tableOf(Feed feed) {
        return Objects.requireNonNull(watched.get(feed)).table();
    }
}
