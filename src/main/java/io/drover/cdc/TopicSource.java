package io.drover.cdc;

import io.drover.dialect.Database;
import io.drover.kafka.TopicNames;
import io.drover.model.Events;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.plan.Share;
import io.drover.plan.SourceQuery;
import io.drover.plan.SourceRule;
import io.drover.state.LiveTables;
import io.drover.state.TableSources;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import io.drover.sync.ForeignRows;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@link SourceRule} for a topic, which tells of its source only by its name. */
final class TopicSource {
    private TopicSource() {}

    /** Throws if the table is live, or if the topic is new to a table that has another source's rows. */
    static void check(TopicTable table, TableStates states) throws SQLException {
        Database target = table.setting.job().target();
        LiveTables.read(target, List.of(table.name)).expectNotLive(table.name);
        if (table.spec.replacesOtherSources()
                || !Share.of(table.spec).isWholeTable()
                || !table.offsets.all(states).isEmpty()) {
            return;
        }
        Optional<String> other = Stream.concat(otherTables(table, states), otherTopics(table, states))
                .findFirst();
        if (other.isPresent()
                && target.tables(table.name.schema()).contains(table.name)
                && Emptiness.hasRows(target, table.name)) {
            throw SourceRule.refusal(table.name, other.get(), table.spec);
        }
    }

    /** A topic records no condition. So in a shared table, any row outside its own may be another job's. */
    static ForeignRows foreignRows(TopicTable table) throws SQLException {
        String own = table.spec.sync().targetWhere();
        if (own == null
                || table.spec.replacesOtherSources()
                || otherWriters(table, TableStates.read(table.setting.job().target()))
                        .findAny()
                        .isEmpty()) {
            return ForeignRows.NONE;
        }
        return () -> Optional.of(ForeignRows.outside(SourceQuery.enclosed(own)));
    }

    /** Whether the topic is for the whole table, and no copy has filled that from another source table. */
    static boolean isOnlySource(TopicTable table, TableStates states) throws SQLException {
        return Share.of(table.spec).isWholeTable()
                && otherTables(table, states).findAny().isEmpty();
    }

    /** A table may be copied first, and then kept in step by the topic that is named after its source. */
    private static Stream<String> otherTables(TopicTable table, TableStates states) throws SQLException {
        return TableSources.read(table.setting.job().target(), states).of(states.of(table.name)).stream()
                .filter(source -> source.extent() == TableSources.Extent.WHOLE
                        && !source.table().isEmpty())
                .filter(source -> !TopicNames.of(
                                table.setting.options(),
                                new Events.Origin(
                                        "",
                                        source.database(),
                                        TableSources.tableName(source.database(), source.table())))
                        .equals(table.topic.name()))
                .map(TableSources.Source::table);
    }

    private static Stream<String> otherTopics(TopicTable table, TableStates states) {
        return otherWriters(table, states)
                .flatMap(name -> TableState.Partition.parse(name.name()).stream())
                .map(partition -> "the topic " + partition.topic());
    }

    /** The state names of other topics' partitions, and of other jobs' parts, in the same table. */
    static Stream<TableName> otherWriters(TopicTable table, TableStates states) {
        List<TableState> own = table.offsets.all(states);
        return states.all().stream()
                .filter(state -> !own.contains(state))
                .map(TableState::target)
                .filter(name -> !name.equals(TableState.tableOf(name))
                        && Names.lower(TableState.tableOf(name).toString()).equals(Names.lower(table.name.toString())));
    }
}
