package io.drover.plan;

import io.drover.dialect.Syntax;
import io.drover.job.ColumnRule;
import io.drover.job.TableSpec;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Kind;
import io.drover.transform.Field;
import io.drover.transform.Script;
import io.drover.transform.ValueMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a job's script and {@code via} route mean for its fields: the columns that they add, and those they may change. */
final class Edits {

    private final TableSpec spec;
    private final @Nullable Script script;

    Edits(TableSpec spec) {
        String text = spec.mapping().script();
        this.spec = spec;
        this.script = text == null ? null : Script.of(text);
    }

    /** Whether a rule that names no source column will get its values from them. */
    boolean fill(ColumnRule rule) {
        return rule.from() == null && !ValueMap.isIn(rule) && maySet(rule.name());
    }

    private boolean maySet(String column) {
        return spec.mapping().via() != null || (script != null && script.maySet(column));
    }

    /** The fields, marked, and after them one for each other name that the script sets. */
    List<Field> apply(List<Field> fields, Syntax syntax) {
        List<Field> result = new ArrayList<>();
        for (Field field : fields) {
            boolean isFixed = isFixed(field);
            if (script != null && isFixed && script.assigned().stream().anyMatch(field.name()::equalsIgnoreCase)) {
                throw new DroverException("The script sets " + field.name()
                        + ", by which this mode finds a row again: leave that column as it is.");
            }
            result.add(!isFixed && maySet(field.name()) ? field.asEdited() : field);
        }
        for (String name : script == null ? Set.<String>of() : script.assigned()) {
            if (result.stream().noneMatch(field -> field.name().equalsIgnoreCase(name))) {
                refuseRenamed(name, fields);
                result.add(new Field(syntax.legalName(name), Field.Role.MADE, null, null).asEdited());
            }
        }
        for (Field field : result) {
            if (script != null && script.declares(field.name())) {
                throw new DroverException("The script declares " + field.name()
                        + ", which hides that column: to set the column, leave out var, let or const.");
            }
        }
        return result;
    }

    private static void refuseRenamed(String name, List<Field> fields) {
        for (Field field : fields) {
            if (field.source() != null && field.sourceColumn().name().equalsIgnoreCase(name)) {
                throw new DroverException(
                        "The script sets " + name + ", which the target calls " + field.name() + ": set that name.");
            }
        }
    }

    private boolean isFixed(Field field) {
        return spec.mapping().fixed().stream()
                .anyMatch(name -> name.equalsIgnoreCase(
                        field.source() == null ? null : field.sourceColumn().name()));
    }

    /** Whether the script needs a source column, even if no field does. */
    boolean reads(Column column) {
        return script != null && column.kind() != Kind.UNSUPPORTED && script.mayRead(column.name());
    }
}
