package io.drover.service;

import io.drover.dialect.Database;
import io.drover.job.ConfigRows;
import io.drover.job.ConfigTable;
import io.drover.job.Endpoint;
import io.drover.job.Project;
import io.drover.job.TablePattern;
import io.drover.model.ConfigException;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.sql.SqlConstants;
import org.jspecify.annotations.Nullable;

/** The Java steps that {@code routes/config-table.xml} calls before and after its query. */
final class ConfigTableRoutes extends RouteBuilder {
    /** The XML route that answers with a {@link ConfigRows.Result}. */
    static final String READ = "direct:config-table";

    private final Supplier<Project> project;
    private final Databases databases;
    private final Consumer<ConfigRows.Result> timetable;

    ConfigTableRoutes(Supplier<Project> project, Databases databases, Consumer<ConfigRows.Result> timetable) {
        this.timetable = timetable;
        this.project = project;
        this.databases = databases;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());
        bindToRegistry(
                "configTable", new LazyDataSource(() -> databases.get(Objects.requireNonNull(config().connection()))));
        from("direct:locate-config-table").routeId("locate-config-table").process(this::locate);
        from("direct:rows-to-jobs").routeId("rows-to-jobs").process(this::toJobs);
        from("direct:schedule")
                .routeId("schedule")
                .process(exchange -> timetable.accept(exchange.getMessage().getBody(ConfigRows.Result.class)));
    }

    private ConfigTable config() {
        return Objects.requireNonNull(project.get().configTable(), "drover.yaml has no config_table");
    }

    /** Gives a file's rows as the body, or the query with which camel-sql reads a table's. */
    private void locate(Exchange exchange) throws SQLException {
        ConfigTable config = config();
        Endpoint connection = config.connection();
        if (connection == null) {
            exchange.getMessage().setBody(config.readFile());
            return;
        }
        Database database = databases.get(connection);
        exchange.getMessage().setBody(null);

        exchange.getMessage()
                .setHeader(
                        SqlConstants.SQL_QUERY,
                        "SELECT * FROM " + database.syntax().quote(find(config, database)));
    }

    private static TableName find(ConfigTable config, Database database) throws SQLException {
        TablePattern pattern = TablePattern.parse(Objects.requireNonNull(config.table()));
        String schema =
                Objects.requireNonNullElse(pattern.schema(), database.facts().schema());
        List<TableName> tables = database.tables(schema);
        return Names.find(
                        tables.isEmpty() ? database.tables(database.syntax().fold(schema)) : tables,
                        TableName::name,
                        pattern.name())
                .orElseThrow(() -> new ConfigException(database.label() + " has no table " + config.table()
                        + " that this login can see: correct config_table in drover.yaml."));
    }

    @SuppressWarnings("unchecked")
    private void toJobs(Exchange exchange) {
        List<Map<String, @Nullable Object>> rows = exchange.getMessage().getBody(List.class);
        String options = exchange.getMessage().getHeader("DroverOptions", "", String.class);
        exchange.getMessage().setBody(ConfigRows.read(project.get(), rows, options));
    }
}
