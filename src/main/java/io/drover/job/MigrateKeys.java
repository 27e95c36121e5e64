package io.drover.job;

import io.drover.model.ConfigException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the rules for new ids and parents, and checks the keys that only the mode migrate has. */
final class MigrateKeys {

    static final List<String> OF_A_RULE = List.of("sequence", "identity", "counter", "parent");
    static final List<String> OF_A_JOB = List.of("inputs", "memory");

    private MigrateKeys() {}

    static @Nullable NewId newId(Section rule, Job.Mode mode) {
        SyncKeys.refuseOutside(rule, OF_A_RULE, mode == Job.Mode.MIGRATE, "migrate");
        rule.refuseTogether("sequence", "identity", "counter", "parent", "from", "value", "map");
        rule.refuseTogether("identity", "counter", "parent", "from", "value", "map");
        rule.refuseTogether("counter", "parent", "from", "value", "map");
        rule.refuseTogether("parent", "value", "map");
        return rule.optional("sequence")
                .<NewId>map(value -> new NewId.FromSequence(value.as(TablePattern::checkedName)))
                .or(() -> rule.optional("identity").map(value -> value.oneOf(Map.of("true", new NewId.FromIdentity()))))
                .or(() -> rule.optional("counter").map(value -> new NewId.FromCounter(value.as(MigrateKeys::start))))
                .orElse(null);
    }

    private static long start(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new ConfigException("Cannot count from " + Wording.quote(text) + ": write the first id, such as 1.");
        }
        return Long.parseLong(text);
    }

    static void check(Section keys, Job job) {
        SyncKeys.refuseOutside(keys, OF_A_JOB, job.mode() == Job.Mode.MIGRATE, "migrate");
        if (job.mode() != Job.Mode.MIGRATE) {
            return;
        }
        TableSpec spec = job.tables().get(0);
        if (job.tables().size() > 1 || TablePattern.parse(spec.pattern()).hasWildcard()) {
            throw keys.required("mode")
                    .error("A migration fills one table: give it a 'query', or one name in 'tables'.");
        }
        if (spec.mapping().columns().stream()
                        .filter(rule -> rule.newId() != null)
                        .count()
                > 1) {
            throw keys.required("columns")
                    .error("A row gets one new id: keep one 'sequence', 'identity' or 'counter'.");
        }
    }
}
