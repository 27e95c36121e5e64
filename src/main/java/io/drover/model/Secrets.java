package io.drover.model;

import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.Set;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;

import java.net.URLEncoder;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * The secrets that routes were given. Camel and its components repeat them in errors and MBeans, so they are taken out
 * of both. Logins of connections are not among them: those never reach Camel.
 */
public final class Secrets {
    private static final String MASK = "xxxxxx";
    private static final String NAMES = "password|passwd|passphrase|secret|token|credentials?|(?:api|access|private)[._-]?key";
    private static final Pattern NAME = Pattern.compile("(?i)" + NAMES + "|webhook|jaas|authorization");

    /** An option of a URI, and the password before a URL's host. A placeholder is no secret. */
    private static final Pattern WRITTEN_OUT = Pattern.compile(
            "(?i)((?:" + NAMES + ")=)(?!RAW\\(\\{\\{|\\{\\{)(?:RAW\\([^)]*\\)|RAW\\{[^}]*}|[^&;,\\s\"'<>\\])]+)"
                    + "|(://[^/:@\\s]*:)(?!\\{\\{)[^/@\\s]+(?=@)");

    /** To mask anything shorter would garble other text, and so give it away. */
    private static final int SHORTEST = 4;

    /** The longest first, since one may hold another. */
    private static final Set<String> KNOWN = new ConcurrentSkipListSet<>(
            Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    private Secrets() {}

    /** Whether a property or an environment variable holds a secret, going by its name. */
    public static boolean isSecret(String name) {
        return NAME.matcher(name).find();
    }

    /** A switch or a small number is left out: it is some setting of a secret, such as its lifetime. */
    public static void add(String value) {
        if (value.matches("(?i)true|false|\\d{1,5}")) {
            return;
        }
        // Of a URL, Camel shows the path and the options apart, and sorts the options.
        Stream<String> parts = value.contains("://")
                ? Stream.of(value.replaceFirst("^.*?://[^/?]*/?", "").split("[?&]")).filter(part -> part.length() >= 2 * SHORTEST)
                : Stream.empty();
        Stream.concat(Stream.of(value), parts)
                .filter(secret -> secret.length() >= SHORTEST)
                .flatMap(secret -> Stream.of(secret, URLEncoder.encode(secret, StandardCharsets.UTF_8), secret.replace("&", "&amp;")))
                .forEach(KNOWN::add);
    }

    public static String mask(String text) {
        String safe = text;
        for (String secret : KNOWN) {
            safe = safe.replace(secret, MASK);
        }
        return WRITTEN_OUT.matcher(safe).replaceAll("$1$2" + MASK);
    }
}
