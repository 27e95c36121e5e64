package io.drover.kafka;

import io.drover.job.KafkaOptions;
import io.drover.model.Events;
import io.drover.model.Names;
import io.drover.model.TableName;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which topic holds which table. A character that Kafka forbids is spelled {@code _u} and four hexadecimal digits,
 * as is a dot, and an underscore that could be mistaken for such a spelling. So no two names meet.
 */
public final class TopicNames {
    private static final int LONGEST = 249;
    private static final int DIGEST = 16;
    private static final String PART = "[\\w-]+";
    private static final Pattern SPELLED = Pattern.compile("_u([0-9a-f]{4})");
    private static final Pattern UNSAFE = Pattern.compile("[^\\w-]|_(?=u[0-9a-f]{4})");

    private TopicNames() {}

    /** Where the schema is the database, as on MySQL, the default names it once. */
    public static String of(KafkaOptions options, Events.Origin origin) {
        boolean hasSchemas = !origin.table().schema().equals(origin.database());
        String template = options.topic() != null
                ? options.topic()
                : options.topicPrefix() + (hasSchemas ? ".{database}.{schema}.{table}" : ".{database}.{table}");
        String name = template.replace("{database}", escaped(origin.database()))
                .replace("{schema}", escaped(origin.table().schema()))
                .replace("{table}", escaped(origin.table().name()));
        return name.length() <= LONGEST ? name : name.substring(0, LONGEST - DIGEST) + Names.digest(name, DIGEST);
    }

    /** The table that a topic is named after, if it is one of the job's. A part that it lacks is empty. */
    public static Optional<TableName> tableOf(KafkaOptions options, String topic) {
        String template =
                options.topic() != null ? options.topic() : options.topicPrefix() + ".{before}{schema}.{table}";
        if (!template.contains("{table}")) {
            return topic.equals(template) ? Optional.of(new TableName("", topic)) : Optional.empty();
        }
        String schema = template.contains("{schema}") ? "schema" : "database";
        String pattern = template.replace(".", "\\.")
                .replace("{before}", "(?:" + PART + "\\.)?")
                .replaceFirst("\\{table}", Matcher.quoteReplacement("(?<table>" + PART + ")"))
                .replaceFirst("\\{" + schema + "}", Matcher.quoteReplacement("(?<schema>" + PART + ")"))
                .replaceAll("\\{\\w+}", Matcher.quoteReplacement(PART));
        Matcher parts = Pattern.compile(pattern).matcher(topic);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new TableName(
                pattern.contains("<schema>") ? unescaped(parts.group("schema")) : "", unescaped(parts.group("table"))));
    }

    private static String escaped(String name) {
        return UNSAFE.matcher(name).replaceAll(match -> {
            StringBuilder spelled = new StringBuilder();
            match.group()
                    .chars()
                    .forEach(unit -> spelled.append("_u").append(HexFormat.of().toHexDigits((char) unit)));
            return spelled.toString();
        });
    }

    private static String unescaped(String part) {
        return SPELLED.matcher(part)
                .replaceAll(match ->
                        Matcher.quoteReplacement(String.valueOf((char) HexFormat.fromHexDigits(match.group(1)))));
    }
}
