package io.drover.dialect.h2;

import io.drover.dialect.Clustering;
import io.drover.dialect.Dialect;
import io.drover.dialect.Engine;
import io.drover.dialect.Failures;
import io.drover.dialect.Row;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.Names;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.h2.Driver;
import org.h2.api.ErrorCode;

/** H2 2.x, embedded or as a server. */
public final class H2Engine implements Engine {
    /** Lazy execution streams a result, which H2 would otherwise copy whole before its first row. */
    private static final List<String> SESSION_SETTINGS = List.of(
            "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED",
            "SET LOCK_TIMEOUT 60000",
            "SET LAZY_QUERY_EXECUTION TRUE");

    private static final String FACTS = """
            SELECT H2VERSION() AS version, COALESCE(DATABASE_PATH(), DATABASE()) AS place, DATABASE() AS db,
              CURRENT_SCHEMA AS home, '' IS NULL AS empty_is_null,
              (SELECT setting_value FROM information_schema.settings WHERE setting_name = 'IGNORECASE') AS ignores_case""";

    @Override
    public List<String> urlPrefixes() {
        return List.of("jdbc:h2:");
    }

    @Override
    public Clustering clustering() {
        return new H2Clustering();
    }

    @Override
    public String exampleUrl() {
        return "jdbc:h2:./folder/name";
    }

    @Override
    public Connection connect(String url, Properties login) throws SQLException {
        if (url.matches("(?s)jdbc:h2:mem:(;.*)?")) {
            throw new SQLException(
                    "Each session would get an unnamed in-memory database of its own",
                    "",
                    ErrorCode.URL_FORMAT_ERROR_2);
        }
        Connection connection = Objects.requireNonNull(new Driver().connect(url, login));
        try {
            connection.setAutoCommit(true);
            Sql.execute(connection, SESSION_SETTINGS);
            // H2 has no time zone of its own, and would take the JVM's.
            if (!Names.lower(url).contains(";time zone=")) {
                Sql.execute(connection, "SET TIME ZONE 'UTC'");
            }
            return connection;
        } catch (SQLException e) {
            Failures.closeQuietly(connection);
            throw e;
        }
    }

    @Override
    public String remedy(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case ErrorCode.WRONG_USER_OR_PASSWORD, ErrorCode.FILE_ENCRYPTION_ERROR_1 -> "check the user and password";
            case ErrorCode.DATABASE_ALREADY_OPEN_1 ->
                "close the program that has the file open, or let both use AUTO_SERVER=TRUE";
            case ErrorCode.DATABASE_NOT_FOUND_WITH_IF_EXISTS_1,
                    ErrorCode.REMOTE_DATABASE_NOT_FOUND_1,
                    ErrorCode.FILE_CREATION_FAILED_1,
                    ErrorCode.IO_EXCEPTION_1,
                    ErrorCode.IO_EXCEPTION_2 -> "check the path, which leaves out .mv.db, and its permissions";
            case ErrorCode.FILE_VERSION_ERROR_1, ErrorCode.FILE_CORRUPTED_1 ->
                "export the database with the H2 that wrote it, and import it into a current one";
            case ErrorCode.CONNECTION_BROKEN_1 -> "check the host and port, and that the server is running";
            default -> "write the URL as " + exampleUrl();
        };
    }

    @Override
    public Dialect dialect(Connection connection) throws SQLException {
        Row row = Sql.one(connection, FACTS);
        String url = connection.getMetaData().getURL();
        // A path names a file only together with the server that opened it.
        String host = url.matches("jdbc:h2:(tcp|ssl):.*") ? url.replaceFirst("jdbc:h2:\\w+:/*([^/]*).*", "$1:") : "";
        H2Syntax syntax = new H2Syntax(
                connection.getMetaData().storesUpperCaseIdentifiers(),
                connection.getMetaData().storesLowerCaseIdentifiers());
        H2Types types = new H2Types(row.flag("ignores_case"), row.flag("empty_is_null"));
        return new Dialect(
                "H2",
                syntax,
                types,
                new H2Catalog(syntax, types),
                new H2Ddl(syntax),
                new H2Rows(syntax),
                new H2Server(new Server.Facts(
                        "H2 " + row.text("version"), host + row.text("place"), row.text("db"), row.text("home"))),
                new H2Capture(syntax, types));
    }
}
