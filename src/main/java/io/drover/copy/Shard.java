package io.drover.copy;

import io.drover.model.ConfigException;
import io.drover.model.Values;
import io.drover.state.TableState;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of the processes that share a copy.
 *
 * @param index from 0, as Kubernetes counts the pods of an Indexed Job
 * @param round tells this copy from earlier ones of the same tables
 */
public record Shard(int index, int count, String round) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,4})/(\\d{1,4})");

    public static Shard parse(String text, String round) {
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            Shard shard = new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), round);
            if (shard.index < shard.count) {
                return shard;
            }
        }
        throw new ConfigException("--shard is " + Values.printable(text)
                + ": give i/n with i from 0 to n - 1, such as 0/3, 1/3 and 2/3.");
    }

    /** Ranges are dealt in turn, from a start that depends on the table, so that small tables spread too. */
    boolean has(TableState table, long range) {
        return Math.floorMod(table.id().hashCode() + range, count) == index;
    }

    static String seatOf(int index) {
        return "shard " + index;
    }
}
