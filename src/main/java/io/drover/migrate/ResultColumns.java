package io.drover.migrate;

import io.drover.model.DroverException;
import io.drover.model.Kind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what each column of a query in DuckDB holds, and which column of an input it repeats. */
record ResultColumns(Workspace workspace, List<InputTable> inputs, String query, JoinSyntax syntax) {

    List<Outlet> outlets() {
        List<Carrier> carriers =
                inputs.stream().flatMap(input -> input.carriers().stream()).toList();
        List<Map.Entry<String, String>> columns = Catalogs.distinct(workspace.get(this::describe), Map.Entry::getKey);
        Rounding.refuseIn(workspace, query);
        List<Map.Entry<String, String>> traced = trace(carriers);
        boolean upperCase = carriers.stream().anyMatch(it -> it.column().kind() == Kind.UUID)
                && carriers.stream().noneMatch(Carrier::hasLowerCaseGuids);
        List<Outlet> outlets = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            String type = columns.get(i).getValue();
            Matcher tag = Pattern.compile("ENUM\\('drover (\\d+)'\\)")
                    .matcher(traced.isEmpty() ? "" : traced.get(i).getValue());
            Carrier origin =
                    type.equals("VARCHAR") && tag.matches() ? carriers.get(Integer.parseInt(tag.group(1))) : null;
            // A recursion has the types of its first step, though its texts may grow.
            boolean mayGrow = origin != null && origin.column().kind() == Kind.TEXT && syntax.isRecursive();
            outlets.add(new Outlet(
                    columns.get(i).getKey(),
                    type,
                    mayGrow ? null : origin,
                    carriers.stream().anyMatch(it -> it.gainedZerosAs(type)),
                    upperCase));
        }
        return outlets;
    }

    /** The name and the type of each column. */
    private List<Map.Entry<String, String>> describe(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            List<Map.Entry<String, String>> columns = new ArrayList<>();
            for (ResultSet results = statement.executeQuery("DESCRIBE " + query); results.next(); ) {
                columns.add(Map.entry(results.getString(1), results.getString(2)));
            }
            return columns;
        }
    }

    /**
     * Describes the query over inputs in which each text has a type of its own, which only a column that repeats it
     * keeps. So a result gets back its length, or the kind that it had before it became text.
     */
    private List<Map.Entry<String, String>> trace(List<Carrier> carriers) {
        workspace.execute("BEGIN");
        try {
            inputs.forEach(input -> workspace.execute(
                    input.definition(it -> it.isText() ? "ENUM('drover " + carriers.indexOf(it) + "')" : it.type())));
            return workspace.get(this::describe);
        } catch (DroverException e) {
            // The query does to a text what cannot be done to such a type. Its results then count as plain text.
            return List.of();
        } finally {
            workspace.execute("ROLLBACK");
        }
    }
}
