package io.drover.service;

import io.drover.dialect.Failures;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The XML routes that a context runs: the bundled ones, overridden by id by those of a folder's files. */
final class RouteSet {
    private static final Logger LOG = LoggerFactory.getLogger(RouteSet.class);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(30);

    private final ModelCamelContext camel;
    private final Gates gates;
    private final Predicate<XmlRoute> isWanted;
    private final Map<String, RouteDefinition> javaRoutes = new HashMap<>();

    /** By route, those that its running version was built with. The file may have lost some since. */
    private final Map<String, Properties> properties = new HashMap<>();

    private Map<Path, FileContent> files = Map.of();
    private volatile Map<String, XmlRoute> running = Map.of();

    /** The context has its Java routes. */
    RouteSet(ModelCamelContext camel, Gates gates, Predicate<XmlRoute> isWanted) {
        this.camel = camel;
        this.gates = gates;
        this.isWanted = isWanted;
        camel.getRouteDefinitions().forEach(route -> javaRoutes.put(route.getId(), route));
    }

    /** The versions that are running. */
    Map<Path, FileContent> files() {
        return files;
    }

    int size() {
        return running.size();
    }

    boolean hasEntrance(String name) {
        return running.values().stream().anyMatch(route -> route.entrance().equals(Optional.of(name)));
    }

    /** Runs these files in place of the present ones. If it throws a {@link BadFile}, all is as it was. */
    void load(Map<Path, FileContent> edited) throws InterruptedException {
        load(edited, route -> false);
    }

    /** Also starts some unchanged routes anew, for them to read their placeholders again. */
    void load(Map<Path, FileContent> edited, Predicate<XmlRoute> isOutdated) throws InterruptedException {
        Map<String, XmlRoute> next = resolve(edited.values());
        next.replaceAll((id, route) -> {
            XmlRoute old = running.get(id);
            return old != null && old.source().equals(route.source()) && !isOutdated.test(old) ? old : route;
        });
        List<XmlRoute> going = running.values().stream()
                .filter(route -> !next.containsValue(route))
                .toList();
        List<XmlRoute> coming = next.values().stream()
                .filter(route -> !running.containsValue(route))
                .toList();
        coming.stream()
                .map(XmlRoute::source)
                .distinct()
                .forEach(file -> RouteSecrets.notePlaceholders(camel, file.bytes()));
        swap(going, coming);
        running = next;
        Properties present = camel.getPropertiesComponent().loadProperties();
        going.forEach(route -> properties.remove(route.id()));
        coming.forEach(route -> properties.put(route.id(), present));
        files = Map.copyOf(edited);
    }

    private Map<String, XmlRoute> resolve(Collection<FileContent> edited) {
        Map<String, XmlRoute> routes = new LinkedHashMap<>();
        XmlRoutes.bundled().forEach(file -> XmlRoute.allIn(file).forEach(route -> routes.put(route.id(), route)));
        Map<String, XmlRoute> own = new LinkedHashMap<>();
        // Of two that clash, the edit is to blame.
        for (FileContent file : edited.stream()
                .sorted(Comparator.comparing((FileContent it) -> !files.containsValue(it))
                        .thenComparing(FileContent::file))
                .toList()) {
            for (XmlRoute route : XmlRoute.allIn(file)) {
                XmlRoute other = own.put(route.id(), route);
                if (other != null) {
                    throw route.fault("This file and " + other.source().file() + " both define route " + route.id()
                            + ": keep one.");
                }
                if (javaRoutes.containsKey(route.id())) {
                    throw route.fault("One of Drover's own routes has that id: choose another.");
                }
            }
        }
        routes.keySet().removeAll(own.keySet());
        routes.putAll(own);
        Set<String> entrances = expectOneReaderEach(routes.values());
        routes.values().removeIf(isWanted.negate());
        routes.values().forEach(route -> route.expectCallees(entrances));
        return routes;
    }

    private Set<String> expectOneReaderEach(Collection<XmlRoute> routes) {
        Map<String, String> readers = new HashMap<>();
        javaRoutes.forEach(
                (id, route) -> Gates.nameIn(route.getInput().getUri()).ifPresent(name -> readers.put(name, id)));
        for (XmlRoute route : routes) {
            route.entrance().ifPresent(name -> {
                String other = readers.put(name, route.id());
                if (other != null) {
                    throw route.fault("Route " + other + " reads from direct:" + name
                            + " too: choose another name, or take that id to replace it.");
                }
            });
        }
        return readers.keySet();
    }

    private void swap(List<XmlRoute> going, List<XmlRoute> coming) throws InterruptedException {
        // Timers end first, since what they have in flight may yet have to pass a gate.
        List<XmlRoute> timers =
                going.stream().filter(route -> route.entrance().isEmpty()).toList();
        timers.forEach(this::remove);
        List<XmlRoute> touched = Stream.concat(going.stream(), coming.stream())
                .filter(route -> route.entrance().isPresent())
                .toList();
        if (!gates.whileShut(
                touched.stream().flatMap(route -> route.entrance().stream()).toList(), () -> replace(going, coming))) {
            restore(timers);
            throw touched.get(touched.size() - 1)
                    .fault(
                            "A batch is stuck in the version that is running: save the file again once it has moved on.");
        }
    }

    private void replace(List<XmlRoute> going, List<XmlRoute> coming) {
        going.forEach(this::remove);
        try {
            calleesFirst(coming).forEach(this::add);
        } catch (BadFile e) {
            coming.forEach(this::remove);
            restore(going);
            throw e;
        }
    }

    private void restore(List<XmlRoute> routes) {
        Map<String, XmlRoute> restored = new LinkedHashMap<>(running);
        for (XmlRoute route : calleesFirst(routes)) {
            XmlRoute again = route.afresh();
            restored.put(again.id(), again);
            camel.getPropertiesComponent().setLocalProperties(properties.get(again.id()));
            try {
                add(again);
            } finally {
                camel.getPropertiesComponent().setLocalProperties(null);
            }
        }
        running = restored;
    }

    private static List<XmlRoute> calleesFirst(List<XmlRoute> routes) {
        return routes.stream()
                .sorted(Comparator.comparing(route -> route.entrance().isEmpty()))
                .toList();
    }

    private void add(XmlRoute route) {
        try {
            camel.addRouteDefinition(route.definition());
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw route.blame(e);
        }
    }

    private void remove(XmlRoute route) {
        try {
            camel.getRouteController().stopRoute(route.id(), LONGEST_STOP.toSeconds(), TimeUnit.SECONDS);
            camel.removeRouteDefinition(route.definition());
        } catch (Exception e) {
            LOG.warn("Route {} did not stop cleanly: {}", route.id(), Failures.describe(e));
        }
    }
}
