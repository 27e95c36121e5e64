package io.drover.migrate;

import io.drover.model.DroverException;
import io.drover.model.Special;
import io.drover.model.Utf8;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** Texts that UTF-8 cannot hold. Each passes through the workspace as a token, which no real text can be. */
final class OddTexts {

    private static final int MOST = 100_000;

    /** It has no letters, so that a change of case leaves it recognisable. */
    private final String mark = "\uFDD0" + (new Random().nextLong() & Long.MAX_VALUE) + "\uFDD1";

    private final Map<Special, String> tokens = new HashMap<>();
    private final Map<String, Special> texts = new ConcurrentHashMap<>();

    synchronized String token(Special text) {
        if (tokens.size() >= MOST) {
            throw new DroverException(
                    "The inputs have more than " + MOST + " texts that are not Unicode: mend them at the source.");
        }
        String token = tokens.computeIfAbsent(text, key -> mark + texts.size() + "\uFDD1");
        texts.put(token, text);
        return token;
    }

    /** The text that the workspace gave, or what it stands for. */
    Object restore(Utf8 text) {
        if (texts.isEmpty() || !text.toString().contains(mark)) {
            return text;
        }
        return texts.getOrDefault(text.toString(), new Special("", "made from text that is not Unicode", false));
    }
}
