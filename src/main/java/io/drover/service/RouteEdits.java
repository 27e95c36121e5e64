package io.drover.service;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads as many of the edits to a folder's route files as will load: together if it can, and else one by one. */
final class RouteEdits {
    private static final Logger LOG = LoggerFactory.getLogger(RouteEdits.class);

    private final RouteSet routes;
    private final Map<Path, FileContent> edited;
    private final Map<Path, Jobs.Problem> problems = new TreeMap<>();

    RouteEdits(RouteSet routes, Map<Path, FileContent> edited) {
        this.routes = routes;
        this.edited = edited;
    }

    /** Gives what is wrong with those that it left out. */
    List<Jobs.Problem> load() throws InterruptedException {
        List<Path> pending = pending();
        if (pending.size() > 1 && tryToLoad(pending)) {
            return List.of();
        }
        // One edit may need another, so those that failed are tried again for as long as any succeeds.
        boolean hasMoved = true;
        while (hasMoved) {
            hasMoved = false;
            problems.clear();
            for (Path file : pending()) {
                if (pending().contains(file)
                        && pending().stream()
                                .noneMatch(heir -> predecessorsOf(heir).contains(file))) {
                    hasMoved |= tryToLoad(Stream.concat(Stream.of(file), predecessorsOf(file).stream())
                            .toList());
                }
            }
        }
        return problems.values().stream().distinct().toList();
    }

    private List<Path> pending() {
        return Stream.concat(edited.keySet().stream(), routes.files().keySet().stream())
                .distinct()
                .filter(file -> !Objects.equals(edited.get(file), routes.files().get(file)))
                .toList();
    }

    /** The deleted files whose routes have moved into this one. They stay while it is broken, lest a bundled route stand in. */
    private List<Path> predecessorsOf(Path file) {
        String text =
                Optional.ofNullable(edited.get(file)).map(FileContent::bytes).orElse("");
        return routes.files().values().stream()
                .filter(old -> !edited.containsKey(old.file()))
                .filter(old -> XmlRoute.allIn(old).stream()
                        .anyMatch(route -> Pattern.compile("id\\s*=\\s*[\"']" + Pattern.quote(route.id()) + "[\"']")
                                .matcher(text)
                                .find()))
                .map(FileContent::file)
                .toList();
    }

    private boolean tryToLoad(List<Path> files) throws InterruptedException {
        Map<Path, FileContent> next = new HashMap<>(routes.files());
        files.forEach(file -> next.compute(file, (key, old) -> edited.get(key)));
        try {
            routes.load(next);
        } catch (BadFile e) {
            problems.put(files.get(0), e.problem());
            return false;
        }
        files.forEach(file -> LOG.info("{} {}.", edited.containsKey(file) ? "Loaded" : "Unloaded", file));
        return true;
    }
}
