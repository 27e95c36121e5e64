package io.drover.demo;

import io.drover.dialect.Database;
import io.drover.dialect.Sql;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The part of the tour in which a legacy schema moves into a new one. It has two databases and a folder of its own. */
final class MigrateAct {

    private final Demo demo;
    private final PrintWriter out;

    MigrateAct(Demo demo, PrintWriter out) {
        this.demo = demo;
        this.out = out;
    }

    void play(String oldUrl, String newUrl) throws IOException, SQLException {
        Path dir = Files.createTempDirectory("drover-demo");
        Path yaml = dir.resolve("drover.yaml");
        String jobs = Demo.resource("migrate/jobs.yaml");
        try (Database old = Database.open("old", oldUrl, null, null);
                Database fresh = Database.open("new", newUrl, null, null);
                Connection source = old.session();
                Connection target = fresh.session()) {
            Sql.execute(source, List.of(Demo.resource("migrate/old.sql"), Demo.resource("migrate/rows.sql")));
            Sql.execute(target, Demo.resource("migrate/new.sql"));
            Files.writeString(
                    yaml, "connections: {old: {url: '" + oldUrl + "'}, new: {url: '" + newUrl + "'}}\n" + jobs);
            demo.say("A migration joins legacy tables into a new schema, with new ids, a value map and a script:");
            out.println(jobs.indent(4).stripTrailing());
            demo.run(dir, 0, "run --once company --preview 2");
            demo.run(dir, 3, "run --once");
            demo.say("One employee has two companies. That row was neither doubled nor given one of them:");
            demo.run(dir, 0, "rejects list");
            demo.say("Remove one of the two links, and run the job again. The others keep their ids:");
            Sql.execute(source, "DELETE FROM employee_company WHERE employee_id = 'e4' AND company_id = 'c2'");
            demo.run(dir, 0, "run --once employee");
            demo.show(
                    target,
                    "SELECT e.*, c.name AS company FROM employee e LEFT JOIN company c ON c.id = company_id ORDER BY 1");
        } finally {
            Files.deleteIfExists(yaml);
            Files.delete(dir);
        }
    }
}
