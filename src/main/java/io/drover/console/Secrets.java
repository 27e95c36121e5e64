package io.drover.console;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Masks the secrets that a user's route may have put into Camel's and Quartz's MBeans, or into its own source. */
final class Secrets {
    /** Camel's own, so that an MBean's name which Camel has masked already stays as it is. */
    private static final String MASK = "xxxxxx";

    private static final String WORDS =
            "password|passwd|passphrase|pwd|secret|token|credential|authorization|jaas|(?:api|access|private)[_.-]?key";

    /** A webhook's URL is its credential. The shell's own PWD is none. */
    private static final Pattern NAME = Pattern.compile("(?i)^(?!(?:OLD)?PWD$).*(?:" + WORDS + "|webhook)");

    /** Each masks what follows its first group. A placeholder is no secret, and says where the secret is. */
    private static final List<Pattern> IN_TEXT = Stream.of(
                    "(jaas[\\w.-]{0,40}=)(?!\\{\\{)[^\"\\\\\\n]+",
                    "((?:" + WORDS + ")[\\w.-]{0,40}=)(?!(?:RAW[({])?\\{\\{)"
                            + "(?:RAW\\(.*?\\)(?=[&\"\\\\\\]]|$)|RAW\\{.*?}|\\{.*?}|[^&;\"\\\\\\s]+)",
                    "((?:password|secret)\\w{0,40}=\")(?!\\{\\{)[^\"]+",
                    "(://[^/:@\\s\"]*:)(?!\\{\\{|\\d+[/?])[^\\s\"/]+(?=@)",
                    "(jdbc:oracle:\\w+:[^/@\\s]+/)[^@\\s]+(?=@)",
                    "(\\b(?-i:Bearer|Basic) )[\\w.~+/=-]{8,}")
            .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE))
            .toList();

    /** Shorter values would be found in ordinary words, and the gaps would give them away. */
    private static final int SHORTEST_VALUE = 8;

    private final List<String> values;

    /** The value of each setting whose name says that it is a secret is masked wherever it stands. */
    Secrets(List<Map<?, ?>> settings) {
        this.values = settings.stream()
                .flatMap(map -> map.entrySet().stream())
                .filter(setting -> NAME.matcher(setting.getKey().toString()).find())
                .map(setting -> setting.getValue().toString())
                .filter(value -> value.length() >= SHORTEST_VALUE)
                .flatMap(value -> Stream.of(value, value.replace("&", "&amp;")))
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** A copy of a JSON value, with its names and texts masked. */
    @Nullable
    Object maskAll(@Nullable Object json) {
        if (json instanceof Map<?, ?> members) {
            Map<String, @Nullable Object> masked = new LinkedHashMap<>();
            members.forEach((name, value) -> masked.put(mask(name.toString()), maskAll(value)));
            return masked;
        }
        if (json instanceof Collection<?> items) {
            return items.stream().map(this::maskAll).toList();
        }
        return json instanceof String text ? mask(text) : json;
    }

    String mask(String text) {
        String masked = text;
        for (String value : values) {
            masked = masked.replace(value, MASK);
        }
        for (Pattern pattern : IN_TEXT) {
            masked = pattern.matcher(masked).replaceAll("$1" + MASK);
        }
        return masked;
    }
}
