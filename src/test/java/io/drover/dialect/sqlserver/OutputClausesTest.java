package io.drover.dialect.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputClausesTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO Orders (n) OUTPUT inserted.id VALUES (1)",
                "insert shop..orders output inserted.* select 1",
                "(@p0 int,@p1 int)SET NOCOUNT ON; UPDATE [dbo].[Orders] SET [n] = @p0\nOUTPUT 1\nWHERE [id] = @p1;",
                "UPDATE Orders SET n = 'it''s -- no comment' OUTPUT deleted.n",
                "DELETE TOP (5) PERCENT FROM \"Orders\" WITH (READPAST) OUTPUT deleted.id",
                "DELETE o OUTPUT deleted.id FROM customer c JOIN dbo.Orders AS o ON o.id = c.id",
                "WITH next AS (SELECT TOP (1) * FROM Orders ORDER BY id) DELETE FROM next OUTPUT deleted.*",
                "MERGE Orders USING (VALUES (1)) s (n) ON 1 = 0 WHEN NOT MATCHED THEN INSERT VALUES (n) OUTPUT $action;",
                "UPDATE Orders SET n = 1 OUTPUT inserted.id INTO @ids OUTPUT inserted.n",
                "UPDATE Orders SET n = CASE WHEN n = 1 THEN 2 ELSE 3 END OUTPUT inserted.id INSERT INTO log VALUES (1)",
                "INSERT INTO Orders OUTPUT inserted.id SELECT 1 SELECT 1 AS n INTO #other",
                "DELETE FROM basket OUTPUT deleted.id INTO Orders (id)",
                "INSERT INTO Orders SELECT id FROM (DELETE FROM basket OUTPUT deleted.id) d",
                "CREATE TRIGGER t ON log AFTER INSERT, UPDATE AS DELETE Orders /* a /* b */ c */ OUTPUT deleted.id"
            })
    void aTriggerWouldBreak(String sql) {
        assertThat(OutputClauses.forbidTriggers(sql, Recorded.ORDERS)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO Orders (n) OUTPUT inserted.id INTO @ids VALUES (1)",
                "CREATE PROCEDURE p @id int OUTPUT AS INSERT INTO Orders VALUES (1) SET @id = SCOPE_IDENTITY()",
                "(@id int OUTPUT)UPDATE Orders SET n = 1 EXEC p @id OUTPUT",
                "INSERT INTO Orders EXEC p @id OUTPUT",
                "UPDATE Orders SET output = 1, n = output + @output WHERE output > 0",
                "UPDATE Orders SET n = 1 -- OUTPUT inserted.id",
                "UPDATE Orders SET n = 1 /* a /* b */ OUTPUT inserted.id */",
                "PRINT 'DELETE FROM Orders OUTPUT deleted.id'",
                "DELETE FROM sales.Orders OUTPUT deleted.id",
                "DELETE FROM OrdersOld OUTPUT deleted.id WHERE id IN (SELECT id FROM Orders)",
                "DELETE b OUTPUT deleted.id FROM basket b JOIN Orders o ON o.id = b.id",
                "INSERT INTO Orders SELECT n output FROM basket",
                "INSERT INTO log SELECT id FROM (DELETE FROM Orders OUTPUT deleted.id) d",
                "DELETE FROM Orders ( /* unfinished"
            })
    void aTriggerWouldNotBreak(String sql) {
        assertThat(OutputClauses.forbidTriggers(sql, Recorded.ORDERS)).isFalse();
    }

    @Test
    void aQuotedStatementShowsNoValues() {
        assertThat(OutputClauses.withoutValues("UPDATE t2 -- why\n SET [a'1] = 'secret', b = 4711 WHERE c = @p0"))
                .isEqualTo("UPDATE t2 SET [a'1] = ?, b = ? WHERE c = @p0");
    }
}
