package io.drover.service;

import io.drover.model.Secrets;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the secrets that routes can be given, before any route is built with them. */
final class RouteSecrets {
    private static final Logger LOG = LoggerFactory.getLogger(RouteSecrets.class);
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\??((?:env:|sys:)?[\\w.-]+)");

    private RouteSecrets() {}

    static void noteProperties(CamelContext camel) {
        camel.getPropertiesComponent().loadProperties().forEach((name, value) -> {
            note(camel, name.toString());
            notePlaceholders(camel, value.toString());
        });
    }

    static void notePlaceholders(CamelContext camel, String text) {
        PLACEHOLDER.matcher(text).results().forEach(found -> note(camel, found.group(1)));
    }

    private static void note(CamelContext camel, String name) {
        if (Secrets.isSecret(name)) {
            try {
                Secrets.add(camel.resolvePropertyPlaceholders("{{" + name + "}}"));
            } catch (IllegalArgumentException e) {
                LOG.debug("{} has no value, which Camel reports if a route needs it", name);
            }
        }
    }
}
