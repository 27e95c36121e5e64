package io.drover.dialect.h2;

import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.ForeignKey;
import io.drover.model.Kind;
import io.drover.model.Names;
import io.drover.model.TableName;
import io.drover.model.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** H2's names and literals, which are nearly the standard's. */
final class H2Syntax extends Syntax {
    private static final int LONGEST_NAME = 256;

    private final boolean foldsUp;
    private final boolean foldsDown;

    H2Syntax(boolean foldsUp, boolean foldsDown) {
        this.foldsUp = foldsUp;
        this.foldsDown = foldsDown;
    }

    @Override
    public String fold(String name) {
        return foldsUp ? name.toUpperCase(Locale.ROOT) : foldsDown ? Names.lower(name) : name;
    }

    @Override
    protected boolean isShortEnough(String name) {
        return name.length() <= LONGEST_NAME;
    }

    @Override
    public String literal(Column column, Object value) {
        String text = Values.format(value);
        return switch (column.kind()) {
            // A bare number is a decimal, which cannot be NaN and is compared as a decimal.
            case FLOAT, DOUBLE -> "CAST(" + string(text) + " AS " + column.declaration() + ")";
            case JSON -> "JSON " + string(text);
            // IN does not pad its values, as = does.
            case TEXT ->
                column.type().fixed()
                        ? "CAST(" + string(text) + " AS CHAR("
                                + Math.max(column.type().size(), text.length()) + "))"
                        : super.literal(column, value);
            default -> super.literal(column, value);
        };
    }

    /** A label that its enum lacks would fail the query. */
    @Override
    public String keyIn(List<Column> key, List<List<Object>> keys) {
        List<List<Object>> possible = new ArrayList<>(keys);
        for (int i = 0; i < key.size(); i++) {
            String declaration = key.get(i).declaration();
            if (H2Types.isEnum(key.get(i))) {
                int position = i;
                List<String> labels = H2Types.labels(declaration);
                possible.removeIf(
                        values -> !labels.contains(values.get(position).toString()));
            }
        }
        return possible.isEmpty() ? "FALSE" : super.keyIn(key, possible);
    }

    @Override
    public String sameText(Column column, String left, String right) {
        String bytes = column.type().fixed() ? "STRINGTOUTF8(RTRIM(%s))" : "STRINGTOUTF8(%s)";
        return bytes.formatted(left) + " = " + bytes.formatted(right);
    }

    @Override
    public String distinctText(Column column) {
        return "STRINGTOUTF8(" + quote(column.name()) + ")";
    }

    @Override
    public String typedText(Column column, Object value) {
        return paddedLiteral(column, value);
    }

    /** H2 locks no parent for a new child. */
    @Override
    public String blockNewChildren(ForeignKey key, String parents) {
        return lock(this, key.child());
    }

    /** H2 has no LOCK TABLE. This sets a default again, under an exclusive lock, and does not commit. Readers wait too. */
    static String lock(Syntax syntax, TableName table) {
        return "ALTER TABLE " + syntax.quote(table) + " SET REFERENTIAL_INTEGRITY TRUE NOCHECK";
    }

    @Override
    public boolean canRange(Column column) {
        return super.canRange(column) && H2Types.sortsAsItsValues(column);
    }

    @Override
    public String length(Column column) {
        return column.kind() == Kind.BINARY
                ? super.length(column)
                : "CHAR_LENGTH(CAST(" + quote(column.name()) + " AS VARCHAR))";
    }
}
