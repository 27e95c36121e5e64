package io.drover.model;

import java.util.List;
import java.util.Optional;

/**
 * A table of one engine, as its catalog describes it or as Drover will create it.
 *
 * @param indexes the primary key among them
 * @param expressionIndexes empty on an engine that lists them among the extras
 * @param foreignKeys those that leave this table
 * @param extras what else is attached to it, such as "trigger audit": a copy does not carry these over, and
 *     dropping the table would destroy them
 */
public record Table(
        TableName name,
        List<Column> columns,
        List<Index> indexes,
        List<ExpressionIndex> expressionIndexes,
        List<ForeignKey> foreignKeys,
        List<Check> checks,
        List<String> extras,
        String comment,
        Estimate size) {

    /** From the engine's statistics, which may be stale or absent (zero). No result may depend on it. */
    public record Estimate(long rows, long bytes) {
        public static final Estimate UNKNOWN = new Estimate(0, 0);
    }

    public Table {
        columns = List.copyOf(columns);
        indexes = List.copyOf(indexes);
        expressionIndexes = List.copyOf(expressionIndexes);
        foreignKeys = List.copyOf(foreignKeys);
        checks = List.copyOf(checks);
        extras = List.copyOf(extras);
    }

    /** A table without expression indexes. */
    public Table(
            TableName name,
            List<Column> columns,
            List<Index> indexes,
            List<ForeignKey> foreignKeys,
            List<Check> checks,
            List<String> extras,
            String comment,
            Estimate size) {
        this(name, columns, indexes, List.of(), foreignKeys, checks, extras, comment, size);
    }

    public static Table of(TableName name, List<Column> columns, List<Index> indexes) {
        return new Table(name, columns, indexes, List.of(), List.of(), List.of(), "", Estimate.UNKNOWN);
    }

    public Column column(String columnName) {
        return findColumn(columnName)
                .orElseThrow(() -> new DroverException(name + " has no column " + columnName + "; its columns are "
                        + String.join(", ", columnNames())));
    }

    public Optional<Column> findColumn(String columnName) {
        return Names.find(columns, Column::name, columnName);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public Optional<Index> primaryKey() {
        return indexes.stream().filter(Index::isPrimary).findFirst();
    }

    public List<Index> secondaryIndexes() {
        return indexes.stream().filter(index -> !index.isPrimary()).toList();
    }

    public boolean hasTriggers() {
        return extras.stream().anyMatch(extra -> extra.startsWith("trigger "));
    }

    public Table withName(TableName value) {
        return new Table(value, columns, indexes, expressionIndexes, foreignKeys, checks, extras, comment, size);
    }

    public Table withColumns(List<Column> value) {
        return new Table(name, value, indexes, expressionIndexes, foreignKeys, checks, extras, comment, size);
    }

    /** Replaces the column of the same name. */
    public Table withColumn(Column changed) {
        return withColumns(columns.stream()
                .map(column -> column.name().equals(changed.name()) ? changed : column)
                .toList());
    }

    public Table withIndexes(List<Index> value) {
        return new Table(name, columns, value, expressionIndexes, foreignKeys, checks, extras, comment, size);
    }

    public Table withExpressionIndexes(List<ExpressionIndex> value) {
        return new Table(name, columns, indexes, value, foreignKeys, checks, extras, comment, size);
    }

    public Table withForeignKeys(List<ForeignKey> value) {
        return new Table(name, columns, indexes, expressionIndexes, value, checks, extras, comment, size);
    }

    public Table withChecks(List<Check> value) {
        return new Table(name, columns, indexes, expressionIndexes, foreignKeys, value, extras, comment, size);
    }

    public Table withComment(String value) {
        return new Table(name, columns, indexes, expressionIndexes, foreignKeys, checks, extras, value, size);
    }
}
