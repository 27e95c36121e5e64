package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Job;
import io.drover.model.DroverException;
import io.drover.model.TableName;
import io.drover.state.LiveTables;
import io.drover.state.TableSources;
import io.drover.state.TableStates;
import io.drover.table.Emptiness;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a job whose {@code from} and {@code to} are swapped from overwriting a table with Drover's own copy of it. */
final class Originals {
    private record Recorded(TableStates states, TableSources sources) {}

    private final Job job;
    private final Database source;
    private final Database target;
    private boolean isRead;
    private @Nullable Recorded atSource;

    Originals(Job job, Database source, Database target) {
        this.job = job;
        this.source = source;
        this.target = target;
    }

    /** A copy that has gone live is the newer of the two, and may be written back. */
    void expectNotSwapped(TableName from, TableName to) throws SQLException {
        Recorded recorded = read();
        if (recorded == null) {
            return;
        }
        String label = Planner.sourceLabel(target, to);
        String server = OwnSource.serverOf(target);
        String address = OwnSource.addressOf(job.to().url());
        boolean isCopy = recorded.sources().of(recorded.states().of(from)).stream()
                .anyMatch(it -> it.table().equals(label) && it.isOn(server, List.of(address)));
        if (isCopy && LiveTables.readOwn(source).over(from).isEmpty() && Emptiness.hasRows(target, to)) {
            throw new DroverException(Planner.sourceLabel(source, from) + " is Drover's copy of " + label
                    + ", which this job would overwrite: check whether \"from\" and \"to\" are swapped."
                    + " To write the copy back, pass --replace once.");
        }
    }

    /** A source's login need not be able to read the state tables there. */
    private @Nullable Recorded read() throws SQLException {
        if (!isRead) {
            try {
                TableStates states = TableStates.read(source);
                atSource = new Recorded(states, TableSources.read(source, states));
            } catch (SQLException e) {
                source.rethrowIfTransient(e);
            }
            isRead = true;
        }
        return atSource;
    }
}
