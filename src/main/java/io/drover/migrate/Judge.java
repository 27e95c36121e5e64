package io.drover.migrate;

import io.drover.model.Op;
import io.drover.sync.Difference;
import io.drover.sync.Flagging;
import io.drover.sync.Pairing;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds what a page asks of the target. Rows that cannot be there yet are not looked for, so a first run only inserts. */
final class Judge {

    private final Pairing pairing;
    private final Layout layout;
    private final boolean targetHadRows;

    Judge(Pairing pairing, Layout layout, boolean targetHadRows) {
        this.pairing = pairing;
        this.layout = layout;
        this.targetHadRows = targetHadRows;
    }

    Pairing pairing() {
        return pairing;
    }

    /** The rows to write. The page gets the rejects, and the count of the rows that the job leaves out. */
    List<Difference> differences(Intake.Page page) throws SQLException {
        Flagging.Rejecter rejecter = (row, column, cause) -> page.rejects.add(layout.shape.reject(row, column, cause));
        boolean looks = targetHadRows || page.tier == Agenda.RELINKED;
        Map<Boolean, List<@Nullable Object[]>> mayBeThere = page.rows.stream()
                .collect(Collectors.partitioningBy(row -> looks && (layout.id < 0 || row[layout.stored] != null)));
        Flagging flagging = new Flagging(pairing, true, rejecter);
        List<Difference> differences =
                new ArrayList<>(flagging.flag(mayBeThere.getOrDefault(true, List.of()), List.of()));
        if (page.tier == Agenda.UNLINKED) {
            // A row that is there keeps its references.
            List<Difference> inserts = differences.stream()
                    .filter(it -> it.change().op() == Op.INSERT)
                    .toList();
            differences.clear();
            inserts.forEach(it -> differences.add(it.at(differences.size())));
        }
        flagging.writeUnseen(mayBeThere.getOrDefault(false, List.of()), position -> true, differences);
        page.skipped += flagging.skipped();
        return differences;
    }
}
