package io.drover.transform;

import io.drover.job.Via;
import io.drover.model.DroverException;
import io.drover.model.Special;
import io.drover.model.Utf8;
import io.drover.model.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends drafts through the job's {@code via} route as a list of maps, and takes its edits back. */
final class Detour {

    /** Tells each row that comes back which one it is, so that a route can neither lose nor repeat one. */
    private static final String ROW = "DroverRow";

    private static final String SKIP = "DroverSkip";
    private static final String REJECT = "DroverReject";

    private final Via via;
    private final String table;
    private final List<Draft.Cell> cells;
    private final Map<String, Integer> places = new LinkedHashMap<>();

    Detour(Via via, String table, List<Draft.Cell> cells) {
        this.via = via;
        this.table = table;
        this.cells = cells;
        IntStream.range(0, cells.size())
                .filter(i -> cells.get(i).written())
                .forEach(i -> places.put(cells.get(i).name(), i));
    }

    void send(List<Draft> drafts) {
        if (drafts.isEmpty()) {
            return;
        }
        List<Map<String, @Nullable Object>> rows = new ArrayList<>();
        for (Draft draft : drafts) {
            Map<String, @Nullable Object> row = new LinkedHashMap<>();
            places.forEach((name, cell) -> row.put(name, toRoute(draft.values[cell])));
            row.put(ROW, rows.size());
            rows.add(row);
        }
        if (!(via.sender().send(via.uri(), table, rows) instanceof List<?> answer)) {
            throw badRoute("left a body that is no list");
        }
        BitSet returned = new BitSet();
        for (Object item : answer) {
            if (!(item instanceof Map<?, ?> row)
                    || !(row.get(ROW) instanceof Number number)
                    || number.intValue() < 0
                    || number.intValue() >= drafts.size()
                    || returned.get(number.intValue())) {
                throw badRoute("gave back a row twice, or without its " + ROW);
            }
            returned.set(number.intValue());
            take(row, drafts.get(number.intValue()));
        }
        if (answer.size() < drafts.size()) {
            throw badRoute("gave back " + answer.size() + " of " + drafts.size() + " rows");
        }
    }

    private void take(Map<?, ?> row, Draft draft) {
        for (Object name : row.keySet()) {
            if (!places.containsKey(String.valueOf(name))
                    && !List.of(ROW, SKIP, REJECT).contains(String.valueOf(name))) {
                throw new DroverException("The route " + via.uri() + " sets " + name
                        + ", which the job does not write: give it a rule under \"columns\".");
            }
        }
        if (row.get(REJECT) != null) {
            draft.refuse(
                    "",
                    "the route " + via.uri() + " rejected it: " + Values.printable(String.valueOf(row.get(REJECT))));
        } else if (Boolean.parseBoolean(String.valueOf(row.get(SKIP)))) {
            draft.skip();
        }
        places.forEach((name, cell) -> {
            if (!row.containsKey(name)) {
                throw badRoute("gave back a row without " + name);
            }
            if (!Objects.deepEquals(row.get(name), toRoute(draft.values[cell]))) {
                edit(draft, cell, fromRoute(row.get(name)));
            }
        });
    }

    private void edit(Draft draft, int cell, @Nullable Object value) {
        Object before = draft.values[cell];
        if (cells.get(cell).editable()) {
            draft.edit(cell, value);
        } else if (value == null || before == null || !Values.format(value).equals(Values.format(before))) {
            draft.refuse(cells.get(cell).name(), "the route " + via.uri() + " changed the key");
        }
    }

    private static @Nullable Object toRoute(@Nullable Object value) {
        return value instanceof Utf8 || value instanceof Special
                ? value.toString()
                : value instanceof byte[] bytes ? bytes.clone() : value;
    }

    private @Nullable Object fromRoute(@Nullable Object value) {
        if (value instanceof CharSequence || value instanceof UUID || value instanceof Character) {
            return Values.text(value.toString());
        } else if (value instanceof Integer
                || value instanceof Short
                || value instanceof Byte
                || value instanceof BigInteger) {
            return new BigDecimal(value.toString());
        } else if (value instanceof Instant moment) {
            return moment.atOffset(ZoneOffset.UTC);
        } else if (value == null
                || Stream.of(
                                Long.class,
                                BigDecimal.class,
                                Double.class,
                                Float.class,
                                Boolean.class,
                                byte[].class,
                                LocalDate.class,
                                LocalTime.class,
                                LocalDateTime.class,
                                OffsetDateTime.class)
                        .anyMatch(type -> type.isInstance(value))) {
            return value;
        }
        throw new DroverException("The route " + via.uri() + " gave back a "
                + value.getClass().getName() + ": give text, numbers, booleans, bytes or java.time values.");
    }

    private DroverException badRoute(String fault) {
        return new DroverException(
                "The route " + via.uri() + " " + fault + ", so the batch was not written: it must give back every row,"
                        + " and leave one out by setting its " + SKIP + " to true.");
    }
}
