package io.drover.dialect.mysql;

import io.drover.model.Check;
import io.drover.model.Column;
import io.drover.model.DefaultValue;
import io.drover.model.DroverException;
import io.drover.model.Table;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column's definition for a table that exists, and whose own collation may be any. */
final class Redefinition {

    /** How the catalog lists what a {@link Column} has no place for, before the column's name. */
    private static final String OPTIONS = "(DEFAULT nextval\\(.*\\) )?(ON UPDATE CURRENT_TIMESTAMP )?(INVISIBLE )?of ";

    private final MySqlDdl ddl;
    private final Flavor flavor;

    Redefinition(MySqlDdl ddl, Flavor flavor) {
        this.ddl = ddl;
        this.flavor = flavor;
    }

    String added(Column column) {
        Storage storage = Storage.of(column);
        String collation = column.collation().name();
        if (!storage.hasCharset() || storage.declaredCharset().isPresent()) {
            return ddl.column(column);
        }
        return ddl.column(column.withType(
                column.type(),
                column.declaration() + " COLLATE " + (collation.isEmpty() ? flavor.exactCollation() : collation)));
    }

    /** MODIFY forgets all that it is not told again. Empty if nothing is to change. */
    Optional<String> modified(Table table, Column present, Column wanted) {
        boolean nullable = present.nullable() || wanted.nullable();
        if (wanted.declaration().equals(present.declaration()) && nullable == present.nullable()) {
            return Optional.empty();
        } else if (present.computed()) {
            throw new DroverException("Column " + present.name() + " of " + table.name()
                    + " is generated, so Drover cannot make it " + wanted.declaration() + ": alter it by hand");
        }
        Column column = present.withType(wanted.type(), wanted.declaration()).withNullable(nullable);
        if (present.collation().name().isEmpty()) {
            column = column.withCollation(wanted.collation());
        }
        if (present.defaultValue() instanceof DefaultValue.Constant constant && present.kind() != wanted.kind()) {
            column = column.withDefault(new DefaultValue.Native(ddl.constantDefault(present, constant.value())));
        }
        StringBuilder rest = new StringBuilder();
        Pattern options = Pattern.compile(OPTIONS + Pattern.quote(present.name()), Pattern.DOTALL);
        for (Matcher listed : table.extras().stream()
                .map(options::matcher)
                .filter(Matcher::matches)
                .toList()) {
            if (listed.group(1) != null) {
                column = column.withIdentity(null);
                rest.append(' ').append(listed.group(1).strip());
            }
            if (listed.group(2) != null) {
                rest.append(" ON UPDATE CURRENT_TIMESTAMP").append(MySqlTypes.fraction(wanted.type()));
            }
            rest.append(listed.group(3) == null ? "" : " INVISIBLE");
        }
        // MariaDB names a check that is part of a column's definition after the column.
        for (Check check : table.checks()) {
            if (flavor.isMariaDb() && check.name().equals(present.name())) {
                rest.append(" CHECK (").append(check.condition()).append(')');
            }
        }
        return Optional.of(added(column) + rest);
    }
}
