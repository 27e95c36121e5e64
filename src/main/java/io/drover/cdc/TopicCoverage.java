package io.drover.cdc;

import io.drover.kafka.Topic;
import io.drover.model.TableName;
import io.drover.state.SharedMemo;
import io.drover.state.TableStates;
import java.sql.SQLException;

/**
 * Remembers that a topic had a record for each row of its table. Only then is a row without a record known to be
 * extra. Otherwise it remembers how many rows had none. A later copy or sync of the table, a new topic of the same name
 * and an accepted gap each end both.
 */
record TopicCoverage(SharedMemo memo, Topic topic, TableName table) {

    boolean holds(TableStates states) throws SQLException {
        return memo.read().filter(evidence(states)::equals).isPresent();
    }

    void record(TableStates states) throws SQLException {
        memo.write(evidence(states));
    }

    /**
     * How many more rows lack a record than at the last comparison, beyond one for each record that retention has
     * removed since. Those cannot have come from the topic. If there are none, it remembers the present count.
     */
    long growth(TableStates states, long withoutRecord, long lostRecords) throws SQLException {
        String evidence = evidence(states);
        long surplus = withoutRecord - lostRecords;
        long growth = memo.read()
                .filter(text -> text.startsWith(evidence + " "))
                .map(text -> surplus - Long.parseLong(text.substring(evidence.length() + 1)))
                .orElse(0L);
        if (growth <= 0) {
            memo.write(evidence + " " + surplus);
        }
        return Math.max(0, growth);
    }

    void forget() throws SQLException {
        memo.write("none");
    }

    private String evidence(TableStates states) {
        return topic.id() + " " + states.of(table).load().number();
    }
}
