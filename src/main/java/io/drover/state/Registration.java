package io.drover.state;

import io.drover.model.TableName;
import java.util.List;

/**
 * What a source remembers of a captured table.
 *
 * @param token tells this installation from an earlier one that was removed
 * @param adopted whether a hand-made set-up came before it, whose targets are compared rather than copied
 * @param triggers the names of those that must be there
 * @param fingerprint of all that shows that no change has escaped; empty until it is first taken
 * @param gaps how often the fingerprint has changed
 */
public record Registration(
        TableName table,
        TableName shadow,
        List<String> key,
        boolean images,
        String token,
        boolean adopted,
        List<String> triggers,
        String fingerprint,
        long gaps) {

    /** A fingerprint that no table has. */
    public static final String BROKEN = "broken";

    public Registration withFingerprint(String value, long newGaps) {
        return new Registration(table, shadow, key, images, token, adopted, triggers, value, newGaps);
    }
}
