package io.drover.plan;

import io.drover.dialect.Database;
import io.drover.job.Mapping;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.model.Table;
import io.drover.model.TableName;
import java.util.List;

/** Plans a table for a sink that is no database, as if for a new table of its own engine, so that its mapping holds. */
public final class Unbound {
    private Unbound() {}

    public static TablePlan plan(TableSpec spec, Table table, Database source) {
        Mapping.NameStyle names = spec.mapping().names();
        TableName name = table.name()
                .withName(
                        spec.target() == null
                                ? names.apply(table.name().name())
                                : TablePattern.parse(spec.target()).name());
        Draft draft = new Draft(spec, table, name, null, source.syntax());
        new TableDesigner(source, source.dialect(), new PartNames(source.dialect(), source.dialect(), List.of(name)))
                .design(draft);
        return draft.plan();
    }
}
