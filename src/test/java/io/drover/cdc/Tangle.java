package io.drover.cdc;

import io.drover.testing.TestServer;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Changes that a target cannot take in just any order, or that a plain upsert gets wrong.
 *
 * @param before the statements before the first copy, one to a line
 * @param after those that follow it
 */
record Tangle(String name, String before, String after) {
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE (\\w+)");

    List<String> tables() {
        return TABLE.matcher(before).results().map(match -> match.group(1)).toList();
    }

    static List<Tangle> on(TestServer source) {
        // SQL Server lets no cascade lead back to its own table.
        return Stream.concat(ALL.stream(), Stream.of(SUBTREE).filter(it -> source != TestServer.SQLSERVER))
                .toList();
    }

    private static final Tangle SUBTREE = new Tangle("a subtree moves, and its old root goes with the rest", """
            CREATE TABLE tree (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE)
            INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, 1), (6, 5)
            """, """
            INSERT INTO tree VALUES (9, NULL)
            UPDATE tree SET up = 9 WHERE id = 2
            DELETE FROM tree WHERE id = 1
            """);

    private static final List<Tangle> ALL = List.of(
            new Tangle("parents come before their children, and go after them", """
                    CREATE TABLE z_parent (id int PRIMARY KEY)
                    CREATE TABLE a_child (id int PRIMARY KEY, up int NOT NULL, FOREIGN KEY (up) REFERENCES z_parent (id))
                    INSERT INTO z_parent VALUES (1), (2)
                    INSERT INTO a_child VALUES (1, 1), (2, 2)
                    """, """
                    INSERT INTO z_parent VALUES (3)
                    INSERT INTO a_child VALUES (3, 3)
                    UPDATE a_child SET up = 3 WHERE id = 2
                    DELETE FROM a_child WHERE id = 1
                    DELETE FROM z_parent WHERE id < 3
                    """),
            new Tangle("two rows swap a unique value, and three pass one round", """
                    CREATE TABLE seat (id int PRIMARY KEY, code varchar(5) NOT NULL UNIQUE)
                    INSERT INTO seat VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e')
                    """, """
                    UPDATE seat SET code = CONCAT('x', code)
                    UPDATE seat SET code = CASE id WHEN 1 THEN 'b' WHEN 2 THEN 'a' WHEN 3 THEN 'd' WHEN 4 THEN 'e' ELSE 'c' END
                    """),
            new Tangle("a new row takes the unique value that another gives up", """
                    CREATE TABLE login (id int PRIMARY KEY, mail varchar(9) NOT NULL UNIQUE, note varchar(9))
                    INSERT INTO login VALUES (5, 'ann', 'stays'), (6, 'bob', 'goes')
                    """, """
                    UPDATE login SET mail = 'anne' WHERE id = 5
                    DELETE FROM login WHERE id = 6
                    INSERT INTO login VALUES (1, 'ann', 'new'), (2, 'bob', 'new')
                    """),
            new Tangle("case 20: a key changes, or only its letter case", """
                    CREATE TABLE term (word varchar(9), part int, note int, PRIMARY KEY (word, part))
                    INSERT INTO term VALUES ('a', 1, 1), ('b', 1, 2), ('c', 1, 3)
                    """, """
                    UPDATE term SET word = 'A' WHERE note = 1
                    UPDATE term SET word = 'x' WHERE note = 2
                    UPDATE term SET part = 2 WHERE note = 3
                    """),
            new Tangle("a cascade takes a deleted child's children, and not a moved one's", """
                    CREATE TABLE land (id int PRIMARY KEY)
                    CREATE TABLE town (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES land (id) ON DELETE CASCADE)
                    CREATE TABLE road (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES town (id) ON DELETE CASCADE)
                    INSERT INTO land VALUES (1)
                    INSERT INTO town VALUES (1, 1), (2, 1)
                    INSERT INTO road VALUES (1, 1), (2, 2)
                    """, """
                    INSERT INTO land VALUES (2)
                    UPDATE town SET up = 2 WHERE id = 1
                    DELETE FROM land WHERE id = 1
                    """),
            new Tangle("a parent's key changes while it holds a unique value and has children", """
                    CREATE TABLE firm (id int PRIMARY KEY, code int NOT NULL UNIQUE)
                    CREATE TABLE desk (id int PRIMARY KEY, up int NOT NULL, FOREIGN KEY (up) REFERENCES firm (id) ON UPDATE CASCADE)
                    INSERT INTO firm VALUES (1, 7), (2, 8)
                    INSERT INTO desk VALUES (1, 1), (2, 1), (3, 2)
                    """, """
                    UPDATE firm SET id = 3 WHERE id = 1
                    """),
            new Tangle("parents swap a unique value that their children follow", """
                    CREATE TABLE unit (id int PRIMARY KEY, code int NOT NULL UNIQUE)
                    CREATE TABLE part (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES unit (code) ON UPDATE CASCADE)
                    INSERT INTO unit VALUES (1, 1), (2, 2)
                    INSERT INTO part VALUES (1, 1), (2, 2)
                    """, """
                    UPDATE unit SET code = 9 WHERE id = 1
                    UPDATE unit SET code = 1 WHERE id = 2
                    UPDATE unit SET code = 2 WHERE id = 1
                    """),
            new Tangle("a parent's update has to wait, and then cascades to a child that is already written", """
                    CREATE TABLE hub (id int PRIMARY KEY, code int NOT NULL UNIQUE, up int, FOREIGN KEY (up) REFERENCES hub (id))
                    CREATE TABLE rim (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES hub (code) ON UPDATE CASCADE)
                    INSERT INTO hub VALUES (1, 1, NULL), (2, 2, NULL)
                    INSERT INTO rim VALUES (1, 1), (2, 2)
                    """, """
                    INSERT INTO hub VALUES (3, 3, NULL)
                    UPDATE hub SET code = 9, up = 3 WHERE id = 1
                    UPDATE hub SET code = 1, up = 3 WHERE id = 2
                    UPDATE hub SET code = 2 WHERE id = 1
                    """),
            new Tangle("rows that refer to each other come and go", """
                    CREATE TABLE twin (id int PRIMARY KEY, other int, FOREIGN KEY (other) REFERENCES twin (id))
                    INSERT INTO twin VALUES (1, NULL), (2, 1)
                    UPDATE twin SET other = 2 WHERE id = 1
                    """, """
                    INSERT INTO twin VALUES (3, NULL), (4, 3)
                    UPDATE twin SET other = 4 WHERE id = 3
                    UPDATE twin SET other = NULL WHERE id < 3
                    DELETE FROM twin WHERE id < 3
                    """),
            new Tangle("a table of one column and no key keeps its duplicates", """
                    CREATE TABLE jotting (line varchar(9))
                    INSERT INTO jotting VALUES ('a'), ('a'), ('b'), ('b'), (NULL), ('c'), ('c')
                    """, """
                    INSERT INTO jotting VALUES ('a'), ('A'), ('a '), (NULL), ('')
                    UPDATE jotting SET line = 'a' WHERE line = 'b'
                    DELETE FROM jotting WHERE line = 'c'
                    INSERT INTO jotting VALUES ('c')
                    """));
}
