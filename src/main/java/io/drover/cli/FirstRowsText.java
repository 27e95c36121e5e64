package io.drover.cli;

import io.drover.apply.TableReport;
import io.drover.migrate.FirstRows;
import io.drover.model.Json;
import io.drover.model.Values;
import java.io.PrintWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code run --once --preview} prints. */
final class FirstRowsText {

    private static final int WIDEST_VALUE = 60;

    private FirstRowsText() {}

    static void print(String job, FirstRows first, PrintWriter out) {
        out.println(Values.printable("Job " + job + " would write to " + first.table() + ":"));
        Grid grid =
                new Grid("l".repeat(first.columns().size())).row(first.columns().toArray(String[]::new));
        first.rows()
                .forEach(row -> grid.row(row.stream().map(FirstRowsText::cell).toArray(String[]::new)));
        grid.lines().forEach(line -> out.println("  " + line));
        first.rejects().stream()
                .limit(Math.max(first.rows().size(), 10))
                .map(TableReport.Sample::of)
                .forEach(
                        reject -> out.println(Values.printable("  Rejected " + reject.key() + ": " + reject.detail())));
    }

    private static String cell(@Nullable String text) {
        if (text == null) {
            return "NULL";
        }
        return text.codePointCount(0, text.length()) <= WIDEST_VALUE
                ? text
                : text.substring(0, text.offsetByCodePoints(0, WIDEST_VALUE)) + "...";
    }

    static Map<String, Object> toJson(FirstRows first) {
        return Json.object(
                "target",
                first.table(),
                "columns",
                first.columns(),
                "rows",
                first.rows(),
                "rejects",
                first.rejects().stream()
                        .map(it -> Json.object("key", it.key(), "column", it.column(), "cause", it.cause()))
                        .toList());
    }
}
