package io.drover.dialect;

import io.drover.model.Column;
import io.drover.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stands in until each vendor has its own. */
public final class PendingCapture extends Capture {
    public PendingCapture(Syntax syntax) {
        super(syntax);
    }

    @Override
    public Column widest(Column column, String name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<String> createShadow(Shadow shadow, List<Column> columns) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<TableName, List<Trigger.Design>> design(Sql.Source source, List<Shadow> shadows) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Trigger> triggers(Sql.Source source, Set<String> schemas) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String purge(TableName shadow, String condition, int rows) {
        throw new UnsupportedOperationException();
    }
}
