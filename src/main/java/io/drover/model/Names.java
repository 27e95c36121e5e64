package io.drover.model;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** How names that people type meet the names in a catalog. */
public final class Names {
    private Names() {}

    /** The item of exactly that name, or else the only one that differs from it in letter case alone. */
    public static <T> Optional<T> find(Collection<T> items, Function<T, String> nameOf, String name) {
        List<T> similar = new ArrayList<>();
        for (T item : items) {
            String candidate = nameOf.apply(item);
            if (candidate.equals(name)) {
                return Optional.of(item);
            }
            if (candidate.equalsIgnoreCase(name)) {
                similar.add(item);
            }
        }
        return similar.size() == 1 ? Optional.of(similar.get(0)) : Optional.empty();
    }

    /** The name that was most likely meant by a mistyped one. */
    public static Optional<String> nearest(String typed, Collection<String> names) {
        var distance = LevenshteinDistance.getDefaultInstance();
        return names.stream().min(Comparator.comparingInt(name -> distance.apply(lower(typed), lower(name))));
    }

    /** Whether the text has the name as a whole word, in any letter case. */
    public static boolean occursIn(String name, String text) {
        return Pattern.compile("(?iu)" + wholeWord(name)).matcher(text).find();
    }

    /** A regular expression for the name, where it is not a part of a longer one. */
    public static String wholeWord(String name) {
        return "(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])";
    }

    public static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** A stable digest of the text, in so many hexadecimal digits. */
    public static String digest(String text, int digits) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash).substring(0, digits);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
