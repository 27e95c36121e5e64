package io.drover.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.drover.model.TableName;
import org.junit.jupiter.api.Test;

class SequenceCallsTest {
    @Test
    void eachEnginesCallNamesItsSequence() {
        for (String call : new String[] {
            "(NEXT VALUE FOR [Sales].[Ids])",
            "nextval(`Sales`.`Ids`)",
            "('A-'::text || nextval('\"Sales\".\"Ids\"'::regclass))",
            "nextval(('\"Ids\"'::text)::regclass)",
            "\"Sales\".\"Ids\".\"NEXTVAL\"",
            "\"Ids\".nextval"
        }) {
            assertThat(SequenceCalls.in(call, "Sales")).as(call).containsExactly(new TableName("Sales", "Ids"));
        }
        assertThat(SequenceCalls.in("'nextval(ids)'", "Sales")).isEmpty();
    }
}
