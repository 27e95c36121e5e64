package io.drover.cdc;

import io.drover.testing.Scratch;
import io.drover.testing.TestServer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tables of {@link StressTest}, with each kind of link that makes the order of writes matter. */
final class Shops {
    static final String KEYLESS = "tally";
    static final List<String> TABLES =
            List.of("region", "shop", "shelf", "item", "person", "team", "node", "word", "mention", KEYLESS, "pulse");

    /** Ids are below this. The first rows leave most of them free, and later rows reuse those of deleted ones. */
    static final int IDS = 2_000;

    private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";

    private Shops() {}

    static void create(Scratch source) {
        // SQL Server lets no cascade lead back to its own table.
        String ownCascade = source.server() == TestServer.SQLSERVER ? "" : " ON DELETE CASCADE";
        source.execute(
                "CREATE TABLE region (id int PRIMARY KEY, code int NOT NULL UNIQUE, note int)",
                "CREATE TABLE shop (id int PRIMARY KEY, region_id int NOT NULL, note int,"
                        + " FOREIGN KEY (region_id) REFERENCES region (id)" + CASCADE + ")",
                "CREATE TABLE shelf (shop_id int NOT NULL, slot int NOT NULL, note int, PRIMARY KEY (shop_id, slot),"
                        + " FOREIGN KEY (shop_id) REFERENCES shop (id)" + CASCADE + ")",
                "CREATE TABLE person (id int PRIMARY KEY, code int NOT NULL UNIQUE, partner_id int, team_id int,"
                        + " note int, FOREIGN KEY (partner_id) REFERENCES person (id))",
                "CREATE TABLE team (id int PRIMARY KEY, leader_id int, note int,"
                        + " FOREIGN KEY (leader_id) REFERENCES person (id))",
                "ALTER TABLE person ADD FOREIGN KEY (team_id) REFERENCES team (id)",
                "CREATE TABLE item (id int PRIMARY KEY, shop_id int NOT NULL, slot int NOT NULL, keeper_id int,"
                        + " note int, FOREIGN KEY (shop_id, slot) REFERENCES shelf (shop_id, slot)" + CASCADE + ","
                        + " FOREIGN KEY (keeper_id) REFERENCES person (id) ON DELETE SET NULL ON UPDATE CASCADE)",
                "CREATE TABLE node (id int PRIMARY KEY, parent_id int, note int,"
                        + " FOREIGN KEY (parent_id) REFERENCES node (id)" + ownCascade + ")",
                "CREATE TABLE word (spelling varchar(20) PRIMARY KEY, id int NOT NULL)",
                "CREATE TABLE mention (id int PRIMARY KEY, spelling varchar(20) NOT NULL, note int,"
                        + " FOREIGN KEY (spelling) REFERENCES word (spelling)" + CASCADE + ")",
                "CREATE TABLE tally (label varchar(20), amount int)",
                "CREATE TABLE pulse (id int PRIMARY KEY, beat int)",
                "INSERT INTO pulse VALUES (1, 0)");
        fill(source, "region", 100, i -> 20 * i + ", " + i + ", 0");
        fill(source, "shop", 200, i -> 10 * i + ", " + 20 * (i / 2) + ", 0");
        fill(source, "shelf", 400, i -> 10 * (i / 2) + ", " + i % 2 + ", 0");
        fill(source, "person", 200, i -> 10 * i + ", " + i + ", NULL, NULL, 0");
        fill(source, "item", 500, i -> 4 * i + ", " + 10 * (i % 200) + ", " + i % 2 + ", " + 10 * (i / 3) + ", 0");
        fill(source, "node", 400, i -> 5 * i + ", " + (i % 8 == 0 ? "NULL" : 5 * (i - 1)) + ", 0");
        fill(source, "word", 100, i -> "'word" + 20 * i + "', " + 20 * i);
        fill(source, "mention", 100, i -> 20 * i + ", 'word" + 40 * (i / 2) + "', 0");
        fill(
                source,
                KEYLESS,
                200,
                i -> (i % 7 == 0 ? "NULL" : "'t" + i % 5 + "'") + ", " + (i % 9 == 0 ? "NULL" : i % 20));
    }

    private static void fill(Scratch source, String table, int rows, IntFunction<String> values) {
        source.execute(IntStream.range(0, rows)
                .mapToObj(values)
                .collect(Collectors.joining("), (", "INSERT INTO " + table + " VALUES (", ")")));
    }
}
