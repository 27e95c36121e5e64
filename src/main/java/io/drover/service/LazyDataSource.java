package io.drover.service;

import io.drover.dialect.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.function.Supplier;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** A connection for camel-sql and camel-jdbc. It connects when asked to, so routes start while the database is down. */
final class LazyDataSource extends AbstractDataSource {
    private final Supplier<Database> database;

    LazyDataSource(Supplier<Database> database) {
        this.database = database;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return database.get().session();
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("A connection has one login");
    }
}
