package io.drover.transform;

import io.drover.job.Mapping;
import io.drover.table.RowShape;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job's script and its {@code via} route, which between them edit rows that the value maps have made. */
final class Editor {

    private final RowShape shape;
    private final Function<@Nullable Object[], Draft> drafter;
    private final @Nullable ThreadLocal<ScriptRunner> runners;
    private final @Nullable Detour detour;

    /** The drafts of the rows that each thread has announced last. */
    private final Map<Thread, IdentityHashMap<@Nullable Object[], Draft>> prepared =
            Collections.synchronizedMap(new java.util.WeakHashMap<>());

    /** The function makes the draft of a row that was read. */
    Editor(
            Mapping mapping,
            String table,
            RowShape shape,
            List<Draft.Cell> cells,
            Function<@Nullable Object[], Draft> drafter) {
        String script = mapping.script();
        this.shape = shape;
        this.drafter = drafter;
        this.runners =
                script == null ? null : ThreadLocal.withInitial(() -> new ScriptRunner(Script.of(script), cells));
        this.detour = mapping.via() == null ? null : new Detour(mapping.via(), table, cells);
    }

    boolean worksInBatches() {
        return detour != null;
    }

    /** Lets the route have these rows at once, before this thread asks for each. */
    void prepare(List<@Nullable Object[]> rows) {
        if (detour != null) {
            var drafts = new IdentityHashMap<@Nullable Object[], Draft>();
            rows.forEach(row -> drafts.put(row, scripted(row)));
            detour.send(rows.stream()
                    .map(drafts::get)
                    .distinct()
                    .filter(draft -> draft != null && draft.fault() == null)
                    .toList());
            prepared.put(Thread.currentThread(), drafts);
        }
    }

    Draft edit(@Nullable Object[] row) {
        if (detour == null) {
            return scripted(row);
        }
        var drafts = prepared.get(Thread.currentThread());
        Draft draft = drafts == null ? null : drafts.get(row);
        if (draft == null) {
            draft = scripted(row);
            detour.send(draft.fault() == null ? List.of(draft) : List.of());
        }
        return draft;
    }

    private Draft scripted(@Nullable Object[] row) {
        Draft draft = drafter.apply(row);
        if (runners != null) {
            runners.get().run(draft, () -> shape.reject(row, "", "").key());
        }
        return draft;
    }
}
