package io.drover.cli;

import io.drover.job.Project;
import io.drover.service.LocalTimers;
import io.drover.service.Pipeline;
import io.drover.service.Service;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the classes that a copy and the service need, so that the launcher can have the JVM archive them for a quicker start. */
public final class Rehearsal {
    /** A class from each jar that the demo, being on H2, does not reach in full. */
    private static final List<String> JARS_OF = List.of(
            "io/drover/cli/Main.class",
            "org/postgresql/Driver.class",
            "org/mariadb/jdbc/Driver.class",
            "com/mysql/cj/jdbc/Driver.class");

    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

    private Rehearsal() {}

    public static void main(String[] args) throws Exception {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        int status = Main.run(nowhere, nowhere, "demo");
        serveNothing();
        ClassLoader loader = Rehearsal.class.getClassLoader();
        for (String resource : JARS_OF) {
            URL url = Objects.requireNonNull(loader.getResource(resource), resource);
            ((JarURLConnection) url.openConnection())
                    .getJarFile().stream()
                            .map(JarEntry::getName)
                            .filter(name ->
                                    name.endsWith(".class") && !name.startsWith("META-INF") && !name.contains("/x"))
                            .forEach(name -> load(
                                    name.substring(0, name.length() - ".class".length())
                                            .replace('/', '.'),
                                    loader));
        }
        System.exit(status);
    }

    private static void serveNothing() throws Exception {
        Path empty = Files.createTempDirectory("drover-rehearsal");
        try (Pipeline pipeline = new Pipeline(Project.load(empty), Pipeline.Scope.SERVICE, 1);
                Service service = new Service(pipeline, new LocalTimers(pipeline), report -> {})) {
            service.start(List.of());
        } finally {
            Files.delete(empty);
        }
    }

    private static void load(String name, ClassLoader loader) {
        try {
            Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            LOG.debug("{} needs a library that Drover does not ship", name, e);
        }
    }
}
