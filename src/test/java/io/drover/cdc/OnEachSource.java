package io.drover.cdc;

import io.drover.testing.TestServer;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that takes the source's server, and runs side by side with the others of its class. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "from {0}")
@EnumSource(
        value = TestServer.class,
        names = {"H2", "MARIADB", "POSTGRES", "SQLSERVER", "MYSQL"})
@Execution(ExecutionMode.CONCURRENT)
@interface OnEachSource {

    /** The same without H2, which neither a proxy nor another process can reach. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "from {0}")
    @EnumSource(
            value = TestServer.class,
            names = {"MARIADB", "POSTGRES", "SQLSERVER", "MYSQL"})
    @Execution(ExecutionMode.CONCURRENT)
    @interface WithAPort {}
}
