package io.drover.dialect.postgres;

import io.drover.model.Column;
import io.drover.model.Counter;
import io.drover.model.Kind;
import io.drover.model.TableName;
import java.util.List;
import java.util.Objects;

/** The statements on the sequence behind a column. The server chooses its name, so each looks that up as it runs. */
final class PostgresCounters {
    /**
     * RESTART makes the change part of the transaction, which setval alone is not; but only the owner may run it. A
     * sequence that other columns share never goes back, and one that is asked for more than it has is used up.
     */
    private static final String RESTART = """
              s pg_sequence; present numeric;
            BEGIN
              SELECT * INTO STRICT s FROM pg_sequence WHERE seqrelid = coalesce(
                (SELECT refobjid FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                 JOIN pg_depend ON (classid, objid) = ('pg_attrdef'::regclass, pg_attrdef.oid)
                 WHERE adrelid = tab::regclass AND attname = col AND refobjid IN (SELECT seqrelid FROM pg_sequence)),
                pg_get_serial_sequence(tab, col)::regclass);
              IF (SELECT count(*) > 1 FROM pg_depend
                  WHERE classid = 'pg_attrdef'::regclass AND (refclassid, refobjid) = ('pg_class'::regclass, s.seqrelid)
                    OR (classid, objid, deptype) = ('pg_class'::regclass, s.seqrelid, 'i')) THEN
                present := nextval(s.seqrelid);
                wanted := CASE WHEN s.seqincrement > 0 THEN greatest(wanted, present) ELSE least(wanted, present) END;
              END IF;
              IF (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = s.seqrelid) THEN
                EXECUTE 'ALTER SEQUENCE ' || s.seqrelid::regclass || ' RESTART';
              END IF;
              PERFORM setval(s.seqrelid, least(greatest(wanted, s.seqmin), s.seqmax)::bigint,
                CASE WHEN s.seqincrement > 0 THEN wanted > s.seqmax ELSE wanted < s.seqmin END);
            END""";

    private final PostgresSyntax syntax;

    PostgresCounters(PostgresSyntax syntax) {
        this.syntax = syntax;
    }

    /** An identity has to be an integer that is never NULL. Any other counter is made a bigserial and then altered. */
    static boolean startsAsSerial(Column column) {
        return column.identity() != null
                && (column.kind() != Kind.INTEGER || column.type().unsigned() || column.nullable());
    }

    /** The options of a sequence that can reach the counter; none if the defaults do. */
    static String options(Counter counter) {
        if (counter.increment() == 1 && counter.next() >= 1) {
            return "";
        }
        long start = counter.increment() > 0 ? Math.min(1, counter.next()) : Math.max(-1, counter.next());
        return "INCREMENT BY " + counter.increment() + " START WITH " + start
                + (counter.increment() > 0 ? " NO MAXVALUE MINVALUE " : " NO MINVALUE MAXVALUE ") + start;
    }

    /** Turns a new bigserial into the column that was meant. */
    List<String> completeSerial(TableName table, Column column) {
        String alterColumn = "ALTER COLUMN " + syntax.quote(column.name());
        String retype = "ALTER TABLE " + syntax.quote(table) + " " + alterColumn + " TYPE " + column.declaration()
                + (column.nullable() ? ", " + alterColumn + " DROP NOT NULL" : "");
        String options = options(Objects.requireNonNull(column.identity()));
        return options.isEmpty()
                ? List.of(retype)
                : List.of(retype, syntax.block("BEGIN " + alterSequence(table, column, options + " RESTART") + " END"));
    }

    String restart(TableName table, Column column, long next) {
        return syntax.block("DECLARE tab text := " + syntax.string(syntax.quote(table)) + "; col text := "
                + syntax.string(column.name()) + "; wanted numeric := " + next + ";\n" + RESTART);
    }

    /** Gives the sequence the name that the server would have chosen, unless something else has it. */
    String rename(TableName table, Column column) {
        TableName name = table.withName(syntax.legalName(table.name() + "_" + column.name() + "_seq"));
        return syntax.block("BEGIN IF to_regclass(" + syntax.string(syntax.quote(name)) + ") IS NULL THEN "
                + alterSequence(table, column, "RENAME TO " + syntax.quote(name.name())) + " END IF; END");
    }

    private String alterSequence(TableName table, Column column, String change) {
        return "EXECUTE 'ALTER SEQUENCE ' || pg_get_serial_sequence(" + syntax.string(syntax.quote(table)) + ", "
                + syntax.string(column.name()) + ") || " + syntax.string(" " + change) + ";";
    }
}
