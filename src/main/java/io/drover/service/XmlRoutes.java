package io.drover.service;

import io.drover.dialect.Failures;
import io.drover.model.ConfigException;
import io.drover.model.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutesDefinition;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.xml.in.ModelParser;
import org.apache.camel.xml.io.XmlPullParserException;
import org.apache.camel.xml.io.XmlPullParserLocationException;

/** The bundled XML routes, overridden by id by those in a folder's {@code routes}. */
public final class XmlRoutes {
    private static final List<String> BUNDLED = List.of("apply.xml", "cdc.xml", "config-table.xml", "kafka.xml");
    private static final long LARGEST_FILE = 1 << 20;
    private static final List<String> NAMESPACES =
            List.of("http://camel.apache.org/schema/xml-io", "http://camel.apache.org/schema/spring", "");

    private XmlRoutes() {}

    public static List<RouteDefinition> load(Path dir) {
        Map<String, RouteDefinition> routes = new LinkedHashMap<>();
        try {
            for (String name : BUNDLED) {
                try (InputStream file =
                        Objects.requireNonNull(XmlRoutes.class.getResourceAsStream("/routes/" + name))) {
                    parse(name, file.readAllBytes()).forEach(route -> routes.put(route.getId(), route));
                }
            }
            Map<String, Path> definedIn = new HashMap<>();
            for (Path file : files(dir.resolve("routes"))) {
                if (Files.size(file) > LARGEST_FILE) {
                    throw new ConfigException(file + " is larger than 1 MB: split it.");
                }
                for (RouteDefinition route : parse(file.toString(), Files.readAllBytes(file))) {
                    Path other = definedIn.put(route.getId(), file);
                    if (other != null) {
                        throw new ConfigException(
                                file + " and " + other + " both define route " + route.getId() + ": keep one.");
                    }
                    routes.put(route.getId(), route);
                }
            }
        } catch (IOException e) {
            throw new ConfigException(
                    "Cannot read the routes in " + dir + " (" + e + "): check the files' permissions.", e);
        }
        return List.copyOf(routes.values());
    }

    private static List<Path> files(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(
                            file -> Names.lower(file.getFileName().toString()).matches("[^.].*\\.xml"))
                    .sorted()
                    .toList();
        }
    }

    private static List<RouteDefinition> parse(String file, byte[] xml) {
        try {
            ModelParser parser = new ModelParser(ResourceHelper.fromBytes(file, xml), NAMESPACES.get(0));
            NAMESPACES.forEach(parser::addSecondaryNamespace);
            List<RouteDefinition> routes = parser.parseRoutesDefinition()
                    .map(RoutesDefinition::getRoutes)
                    .orElse(List.of());
            if (routes.isEmpty()
                    || routes.stream().anyMatch(route -> route.getId() == null || route.getInput() == null)) {
                throw new ConfigException(
                        file + " must hold <routes>, and in it each <route> must have an id and a <from>.");
            }
            return routes;
        } catch (XmlPullParserLocationException e) {
            throw malformed(file, e.getLineNumber(), Objects.requireNonNullElse(e.getCause(), e));
        } catch (XmlPullParserException e) {
            throw malformed(file, e.getLineNumber(), e);
        } catch (IOException e) {
            throw malformed(file, 0, e);
        }
    }

    private static ConfigException malformed(String file, int line, Throwable cause) {
        // What follows the position is an excerpt of the file, which may hold a password.
        String reason = Failures.firstLine(cause).replaceFirst(" ?\\(position:.*", "");
        return new ConfigException(file + (line > 0 ? ", line " + line : "") + ": " + reason + ". Correct the XML.");
    }
}
