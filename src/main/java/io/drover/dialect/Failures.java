package io.drover.dialect;

import io.drover.model.DroverException;
import io.drover.model.Secrets;
import io.drover.model.Values;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns exceptions into sentences. */
public final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);
    private static final int LONGEST_MESSAGE = 600;

    private Failures() {}

    /** The message of the outermost cause that was written for a person: Drover's own, or a server's. */
    public static String describe(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null
                && !(cause instanceof DroverException)
                && (!(cause instanceof SQLException) || cause instanceof BatchUpdateException)) {
            cause = cause.getCause();
        }
        if (cause instanceof DroverException) {
            return Secrets.mask(String.valueOf(cause.getMessage()));
        }
        LOG.debug("Failure", failure);
        if (cause instanceof OutOfMemoryError) {
            return "Out of memory: lower --workers, or raise the limit with DROVER_JAVA_OPTS=-Xmx8g";
        }
        return cause instanceof SQLException ? firstLine(cause) : Secrets.mask(cause.toString());
    }

    /** The same, with a full stop. */
    public static String sentence(Throwable failure) {
        String message = describe(failure);
        return message.endsWith(".") ? message : message + ".";
    }

    public static Throwable root(Throwable failure) {
        return failure.getCause() == null ? failure : root(failure.getCause());
    }

    /** A server's message without its echo of the statement or the row, and without a final full stop. */
    public static String firstLine(Throwable failure) {
        String line = Secrets.mask(String.valueOf(failure.getMessage()))
                .lines()
                .findFirst()
                .orElse("")
                .strip();
        String cut = line.length() > LONGEST_MESSAGE ? line.substring(0, LONGEST_MESSAGE) + "..." : line;
        return Values.printable(
                cut.replaceFirst("^(\\(conn=-?\\d+\\) |ERROR: )", "").replaceFirst("(\\.|; SQL statement:)$", ""));
    }

    /** Closes something after a failure, when a second failure would only hide the first. */
    public static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            LOG.debug("Could not close {}", resource.getClass(), e);
        }
    }
}
