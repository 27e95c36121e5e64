package io.drover.dialect;

/**
 * All that Drover knows of one vendor, each part as its differences from a base.
 *
 * @param engine the family's name. Two databases of one family exchange declarations, expressions and special values.
 */
public record Dialect(
        String engine,
        Syntax syntax,
        Types types,
        Catalog catalog,
        Ddl ddl,
        Rows rows,
        Server server,
        Capture capture) {

    public boolean isSameEngine(Dialect other) {
        return engine.equals(other.engine);
    }
}
