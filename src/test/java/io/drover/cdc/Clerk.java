package io.drover.cdc;

import io.drover.testing.Await;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One session of an application that writes {@link Shops} at random. */
final class Clerk {
    /** What a transaction is made of. */
    enum Deed {
        ADD_BRANCH,
        ADD_NODES,
        ADD_COUPLE,
        ADD_WORD,
        EDIT,
        MOVE,
        DELETE,
        MOVE_AND_DELETE,
        PART_COUPLE,
        CHANGE_KEY,
        CHANGE_CASE,
        SWAP_CODES,
        TALLY
    }

    /** Constraints, deadlocks and cascades that are too deep, where the SQL state does not tell. */
    private static final Set<Integer> REFUSALS = Set.of(547, 1205, 1296, 2601, 2627);

    private final Connection connection;
    private final Random random;
    private boolean hasChanged;

    Clerk(Connection connection, long seed) {
        this.connection = connection;
        this.random = new Random(seed);
    }

    /** Writes until it is told to stop, and returns the deeds of which one has changed rows for good. */
    Set<Deed> work(BooleanSupplier goesOn) throws SQLException {
        Set<Deed> committed = EnumSet.noneOf(Deed.class);
        try (connection) {
            connection.setAutoCommit(false);
            while (goesOn.getAsBoolean()) {
                try {
                    committed.addAll(transact());
                } catch (SQLException e) {
                    if (!String.valueOf(e.getSQLState()).matches("(23|40).*") && !REFUSALS.contains(e.getErrorCode())) {
                        throw e;
                    }
                    connection.rollback();
                }
                Await.pause(random.nextInt(200));
            }
        }
        return committed;
    }

    private List<Deed> transact() throws SQLException {
        List<Deed> deeds = new ArrayList<>();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            Deed deed = Deed.values()[random.nextInt(Deed.values().length)];
            hasChanged = false;
            perform(deed);
            if (hasChanged) {
                deeds.add(deed);
            }
        }
        if (random.nextInt(25) == 0) {
            Await.pause(random.nextInt(1_500));
        }
        if (random.nextInt(8) == 0) {
            connection.rollback();
            return List.of();
        }
        connection.commit();
        return deeds;
    }

    private void perform(Deed deed) throws SQLException {
        switch (deed) {
            case ADD_BRANCH -> addBranch();
            case ADD_NODES -> addNodes();
            case ADD_COUPLE -> addCouple();
            case ADD_WORD -> {
                int id = anyId();
                run("INSERT INTO word VALUES ('word%s', %s)", id, id);
                run("INSERT INTO mention SELECT %s, spelling, 0 FROM word WHERE id = %s", anyId(), idIn("word"));
            }
            case EDIT -> {
                String table = oneOf("region", "shop", "item", "person", "team", "node", "mention");
                int from = anyId();
                run("UPDATE %s SET note = %s WHERE id BETWEEN %s AND %s", table, anyId(), from, from + 20);
            }
            case MOVE -> {
                run("UPDATE shop SET region_id = %s WHERE id = %s", idIn("region"), idIn("shop"));
                run("UPDATE item SET keeper_id = %s WHERE id = %s", idIn("person"), idIn("item"));
            }
            case DELETE -> {
                String table = oneOf("region", "shop", "item", "person", "node", "word");
                run("DELETE FROM %s WHERE id = %s", table, idIn(table));
            }
            case MOVE_AND_DELETE -> moveAndDelete();
            case PART_COUPLE -> partCouple();
            case CHANGE_KEY -> {
                String table = oneOf("region", "shop", "item", "person");
                run("UPDATE %s SET id = %s WHERE id = %s", table, anyId(), idIn(table));
            }
            case CHANGE_CASE ->
                run("UPDATE word SET spelling = %s(spelling) WHERE id = %s", oneOf("UPPER", "LOWER"), idIn("word"));
            case SWAP_CODES -> swapCodes(oneOf("region", "person"));
            case TALLY -> tally();
        }
    }

    private void addBranch() throws SQLException {
        int region = anyId();
        int shop = anyId();
        run("INSERT INTO region VALUES (%s, %s, 0)", region, anyId());
        run("INSERT INTO shop VALUES (%s, %s, 0)", shop, region);
        run("INSERT INTO shelf VALUES (%s, 0, 0), (%s, 1, 0)", shop, shop);
        run(
                "INSERT INTO item VALUES (%s, %s, 0, %s, 0), (%s, %s, 1, NULL, 0)",
                anyId(), shop, idIn("person"), anyId(), shop);
    }

    private void addNodes() throws SQLException {
        String parent = idIn("node");
        for (int depth = 0; depth < 3; depth++) {
            String id = String.valueOf(anyId());
            run("INSERT INTO node VALUES (%s, %s, 0)", id, parent);
            parent = id;
        }
    }

    /** Two people who refer to each other, and to a team that refers to one of them. */
    private void addCouple() throws SQLException {
        int one = anyId();
        int other = anyId();
        int team = anyId();
        run("INSERT INTO person VALUES (%s, %s, NULL, NULL, 0)", one, anyId());
        run("INSERT INTO team VALUES (%s, %s, 0)", team, one);
        run("INSERT INTO person VALUES (%s, %s, %s, %s, 0)", other, anyId(), one, team);
        run("UPDATE person SET partner_id = %s, team_id = %s WHERE id = %s", other, team, one);
    }

    private void partCouple() throws SQLException {
        String team = idIn("team");
        String one = value("SELECT MIN(id) FROM person WHERE team_id = " + team);
        String other = value("SELECT MAX(id) FROM person WHERE team_id = " + team);
        run("UPDATE person SET partner_id = NULL, team_id = NULL WHERE id IN (%s, %s)", one, other);
        run("DELETE FROM team WHERE id = %s", team);
        run("DELETE FROM person WHERE id IN (%s, %s)", one, other);
    }

    /** The children's own children do not change, so nothing would bring them back if a cascade took them. */
    private void moveAndDelete() throws SQLException {
        boolean ofNodes = random.nextBoolean();
        String parents = ofNodes ? "node" : "region";
        String link = ofNodes ? "parent_id" : "region_id";
        String old = idIn(parents);
        run("UPDATE %s SET %s = %s WHERE %s = %s", ofNodes ? "node" : "shop", link, idIn(parents), link, old);
        run("DELETE FROM %s WHERE id = %s", parents, old);
    }

    private void swapCodes(String table) throws SQLException {
        String one = idIn(table);
        String other = idIn(table);
        String ones = value("SELECT COALESCE(MIN(code), 0) FROM " + table + " WHERE id = " + one);
        String others = value("SELECT COALESCE(MIN(code), 0) FROM " + table + " WHERE id = " + other);
        run("UPDATE %s SET code = %s WHERE id = %s", table, -1 - anyId(), one);
        run("UPDATE %s SET code = %s WHERE id = %s", table, ones, other);
        run("UPDATE %s SET code = %s WHERE id = %s", table, others, one);
    }

    private void tally() throws SQLException {
        String label = oneOf("NULL", "'t1'", "'T1'", "'t2'", "''");
        String amount = oneOf("NULL", String.valueOf(random.nextInt(100)));
        switch (random.nextInt(4)) {
            case 0 -> run("DELETE FROM tally WHERE amount = %s", random.nextInt(100));
            case 1 ->
                run("UPDATE tally SET label = %s, amount = %s WHERE amount = %s", label, amount, random.nextInt(100));
            default -> run("INSERT INTO tally VALUES (%s, %s), (%s, %s)", label, amount, label, amount);
        }
    }

    private int anyId() {
        return random.nextInt(Shops.IDS);
    }

    /** One that the table has, or now and then NULL. */
    private String idIn(String table) throws SQLException {
        return value("SELECT MIN(id) FROM " + table + " WHERE id >= " + anyId());
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String value(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery(query)) {
            results.next();
            return Objects.requireNonNullElse(results.getString(1), "NULL");
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void run(String template, Object... values) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            hasChanged |= statement.executeUpdate(String.format(Locale.ROOT, template, values)) > 0;
        }
    }
}
