package io.drover.sync;

import static io.drover.testing.TestServer.H2;
import static org.assertj.core.api.Assertions.assertThat;

import io.drover.testing.Drover;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job that makes no sense is refused, with its remedy, before anything is written. */
class SyncKeysTest extends TwoDatabases {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | deletes: soft                                            | needs the mode sync, incremental or cdc
            2 | mode: sync, watermark: id                                | needs the mode incremental
            2 | mode: sync, load: append                                 | needs the mode copy
            2 | mode: incremental                                        | watermark
            2 | mode: sync, deletes: sotf                                | soft
            2 | mode: sync, deletes: soft, history: true                 | closes a deleted row
            2 | mode: sync, deleted_column: gone                         | deletes: soft
            2 | mode: sync, key: [id, ID]                                | once
            2 | mode: sync, flag: {column: op, new: x, deleted: X}       | must differ
            2 | mode: sync, history: {valid_form: a}                     | valid_from
            2 | mode: sync, fan_out: log                                 | direct:NAME
            2 | mode: incremental, watermark: id, reconcile: soon        | soon
            1 | mode: sync, key: [idd]                                   | none of the columns
            1 | mode: sync, key: [f]                                     | name another key
            1 | mode: sync, flag: s                                      | of its own
            1 | mode: sync, history: {open_end: never}                   | never
            1 | mode: incremental, watermark: s                          | choose a time
            1 | mode: incremental, watermark: nothing                    | nothing
            1 | mode: incremental, watermark: id, lookback: 5m           | does not suit
            """)
    void isRefused(int status, String keys, String message) {
        open(H2, H2);
        source.execute("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9), f REAL)", "INSERT INTO t VALUES (1, 'a', 1)");
        job(keys);
        Drover.Outcome outcome = run("sync").expect(status);
        assertThat(outcome.out() + outcome.err()).contains(message);
        assertThat(target.rows("SHOW TABLES")).isEmpty();
    }
}
