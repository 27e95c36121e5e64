package io.drover.dialect.oracle;

import io.drover.dialect.Clause;
import io.drover.dialect.OrderedQuery;
import io.drover.dialect.Syntax;
import io.drover.model.Column;
import io.drover.model.ForeignKey;
import io.drover.model.Kind;
import io.drover.model.TableName;
import io.drover.model.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Oracle's names and literals. */
class OracleSyntax extends Syntax {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_$#]*");

    /** A literal holds 4,000 bytes, and UNISTR spends ten of them on a supplementary character. */
    private static final Pattern PIECE = Pattern.compile(".{1,400}", Pattern.DOTALL);

    private static final Pattern LINE_BREAK = Pattern.compile("[\r\n]");
    static final int LONGEST_LITERAL = 4000;

    private final Settings settings;

    OracleSyntax(Settings settings) {
        this.settings = settings;
    }

    @Override
    public String fold(String name) {
        return name.toUpperCase(Locale.ROOT);
    }

    @Override
    protected boolean isShortEnough(String name) {
        return settings.repertoire().bytes(name) <= settings.nameBytes();
    }

    @Override
    protected String respell(String name) {
        String held = name.codePoints().mapToObj(this::nameCharacter).collect(Collectors.joining());
        String spelled = PLAIN_NAME.matcher(held).matches() ? fold(held) : held;
        // The one word that not even quotes make a column's name.
        return spelled.equals("ROWID") ? "ROWID_" : spelled;
    }

    private String nameCharacter(int point) {
        if (point == '"' || point == 0) {
            return "_";
        }
        String character = Character.toString(point);
        return settings.repertoire().holds(character) ? character : String.format(Locale.ROOT, "U%04X", point);
    }

    @Override
    public String literal(Column column, Object value) {
        Optional<Datetimes> form = Datetimes.of(column);
        if (form.isPresent()) {
            return form.get().comparable(column, string(form.get().format(value)));
        }
        String text = Values.format(value);
        return switch (column.kind()) {
            case FLOAT -> binaryNumber((Number) value, "BINARY_FLOAT", "f");
            case DOUBLE -> binaryNumber((Number) value, "BINARY_DOUBLE", "d");
            case BINARY -> "HEXTORAW('" + text.substring("0x".length()) + "')";
            case TEXT, JSON, XML -> text(column, text);
            default -> super.literal(column, value);
        };
    }

    /** Oracle parses each new text under latches that the application needs too, and keeps it in the shared pool. */
    @Override
    public Clause bind(Function<Syntax, String> sql) {
        BindingSyntax binding = new BindingSyntax(settings);
        String text = sql.apply(binding);
        return new Clause(text, binding.values());
    }

    private static String binaryNumber(Number number, String type, String suffix) {
        double value = number.doubleValue();
        if (Double.isNaN(value)) {
            return type + "_NAN";
        }
        return Double.isInfinite(value) ? (value < 0 ? "-" : "") + type + "_INFINITY" : number + suffix;
    }

    private String text(Column column, String text) {
        Storage storage = Storage.of(column);
        boolean isPlain = !storage.isNational() && !LINE_BREAK.matcher(text).find();
        if (text.isEmpty() || (isPlain && settings.repertoire().bytes(text) <= LONGEST_LITERAL)) {
            return string(text);
        }
        List<String> pieces = PIECE.matcher(text)
                .results()
                .map(piece -> storage.isNational() ? national(piece.group()) : onOneLine(piece.group()))
                .collect(Collectors.toCollection(ArrayList::new));
        if (storage.isLarge()) {
            pieces.set(0, (storage.isNational() ? "TO_NCLOB(" : "TO_CLOB(") + pieces.get(0) + ")");
        }
        String whole = String.join(" || ", pieces);
        // Padding is ignored only where both sides of a comparison are of a fixed length.
        return column.type().fixed() ? "CAST(" + whole + " AS " + column.declaration() + ")" : whole;
    }

    /** In a script, a line that ends in a semicolon or holds only a slash ends the statement, even inside quotes. */
    private String onOneLine(String text) {
        return LINE_BREAK
                .matcher(string(text))
                .replaceAll(end -> "' || CHR(" + (int) end.group().charAt(0) + ") || '");
    }

    /** A statement passes through the database's character set, so national text is spelled in ASCII. */
    private String national(String text) {
        return "UNISTR(" + string(escaped(text)) + ")";
    }

    /** What UNISTR turns into the text. */
    static String escaped(String text) {
        return text.chars()
                .mapToObj(unit -> unit >= ' ' && unit < 0x80 && unit != '\\'
                        ? Character.toString(unit)
                        : String.format(Locale.ROOT, "\\%04X", unit))
                .collect(Collectors.joining());
    }

    /** The session compares bytes, unless a column has a collation of its own. Only then is COLLATE allowed. */
    @Override
    public String sameText(Column column, String left, String right) {
        return sameLob(column, left, right)
                .orElse(left + (column.collation().ignoresCase() ? " COLLATE BINARY = " : " = ") + right);
    }

    @Override
    public String distinctText(Column column) {
        return quote(column.name()) + (column.collation().ignoresCase() ? " COLLATE BINARY" : "");
    }

    @Override
    public String typedText(Column column, Object value) {
        return paddedLiteral(column, value);
    }

    @Override
    public String selectValues(String list) {
        return "SELECT " + list + " FROM dual";
    }

    /** A table without a key has its rows found by all their values, of which some may be LOBs here. */
    @Override
    public String keyIn(List<Column> key, List<List<Object>> keys) {
        if (key.stream().noneMatch(column -> Storage.of(column).isLob())) {
            return super.keyIn(key, keys);
        }
        return keys.stream()
                .map(values -> IntStream.range(0, key.size())
                        .mapToObj(i -> holds(key.get(i), values.get(i)))
                        .collect(Collectors.joining(" AND ", "(", ")")))
                .collect(Collectors.joining(" OR ", "(", ")"));
    }

    private String holds(Column column, Object value) {
        String name = quote(column.name());
        String literal = literal(column, value);
        return sameLob(column, name, literal).orElse(name + " = " + literal);
    }

    /** No operator takes a LOB (ORA-00932). */
    private static Optional<String> sameLob(Column column, String left, String right) {
        Storage storage = Storage.of(column);
        return storage.isLob()
                ? Optional.of("DBMS_LOB.COMPARE(" + left + ", TO_" + storage + "(" + right + ")) = 0")
                : Optional.empty();
    }

    /** Whether the database's character set has every character of the national one. */
    boolean holdsAnyText() {
        return settings.repertoire().isUnicode();
    }

    @Override
    public boolean canRange(Column column) {
        Storage storage = Storage.of(column);
        return switch (storage) {
            case INTERVAL_YM, INTERVAL_DS, ROWID, UROWID -> false;
            default -> !storage.isLarge() && super.canRange(column);
        };
    }

    /** FETCH came with 12.1, and up to 18c it may sort the whole table where ROWNUM walks an index. */
    @Override
    public String first(long rows, String query) {
        return "SELECT * FROM (" + query + ") WHERE ROWNUM <= " + rows;
    }

    @Override
    public String rowAt(long number, String list, String fromWhere, TableName table, List<Column> key) {
        String order = order(table, key);
        return "SELECT " + list + " FROM (SELECT sorted.*, ROWNUM AS drover_row FROM (SELECT " + order + fromWhere
                + " ORDER BY " + order + ") sorted WHERE ROWNUM <= " + number + ") WHERE drover_row = " + number;
    }

    @Override
    public String keepingOrder(OrderedQuery query) {
        return query.text();
    }

    @Override
    public String length(Column column) {
        return switch (Storage.of(column)) {
            // No function takes a LONG, so the most that one can hold has to stand in.
            case LONG, LONG_RAW -> String.valueOf(Integer.MAX_VALUE);
            case RAW -> "VSIZE(" + quote(column.name()) + ")";
            default -> "LENGTH(" + readable(column) + ")";
        };
    }

    /** The column, as text if its own type would not reach Java exactly. */
    String readable(Column column) {
        String name = quote(column.name());
        return switch (Storage.of(column)) {
            case TIMESTAMP_LTZ ->
                column.kind() == Kind.TIMESTAMP
                        ? Datetimes.FRACTION.toText(name)
                        : Datetimes.ZONED.toText(name + " AT TIME ZONE '+00:00'");
            // The driver is older than this type, and knows booleans only as numbers.
            case BOOLEAN -> "CASE WHEN " + name + " THEN 1 WHEN NOT " + name + " THEN 0 END";
            case INTERVAL_YM, INTERVAL_DS -> "TO_CHAR(" + name + ")";
            case XMLTYPE -> "XMLSERIALIZE(CONTENT " + name + " AS CLOB)";
            case JSON -> "JSON_SERIALIZE(" + name + " RETURNING CLOB)";
            default -> Datetimes.of(column).map(form -> form.toText(name)).orElse(name);
        };
    }

    /** No row lock on a parent holds up a child's insert. Two holders of a SHARE lock would deadlock when they delete. */
    @Override
    public String blockNewChildren(ForeignKey key, String parents) {
        return "LOCK TABLE " + quote(key.child()) + " IN SHARE ROW EXCLUSIVE MODE";
    }
}
