package io.drover.testing;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.util.List;
import java.util.Map;

/** Parts of JDBC, in place of a server that cannot be had. */
public final class Stubs {
    private Stubs() {}

    /** A session that notes each prepared statement's text, and then each value bound to it as {@code 1=value}. */
    public static Connection recording(List<String> calls) {
        PreparedStatement statement = stub(PreparedStatement.class, (self, method, arguments) -> {
            if (method.getName().startsWith("set")) {
                calls.add(arguments[0] + "=" + (method.getName().equals("setNull") ? null : arguments[1]));
            }
            return null;
        });
        return stub(Connection.class, (self, method, arguments) -> {
            calls.add(String.valueOf(arguments[0]));
            return statement;
        });
    }

    /** What a driver says of a result's only column. */
    public static ResultSetMetaData metadata(String type, int precision, int scale) {
        Map<String, Object> answers = Map.of(
                "getColumnTypeName",
                type,
                "getPrecision",
                precision,
                "getColumnDisplaySize",
                precision,
                "getScale",
                scale);
        return stub(ResultSetMetaData.class, (self, method, arguments) -> answers.get(method.getName()));
    }

    public static <T> T stub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Stubs.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
