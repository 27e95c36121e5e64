package io.drover.behaviour;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The ways in which a folder's files get changed. */
enum Saver {
    /** Renames the file away, and writes it anew in two pieces, beside a swap file. */
    EDITOR {
        @Override
        void save(Path dir, Map<String, String> before, Map<String, String> after) throws IOException {
            Files.writeString(Files.createDirectories(dir.resolve("routes")).resolve(".mine.xml"), "not XML");
            for (String name : before.keySet()) {
                if (!before.get(name).equals(after.get(name))) {
                    Files.move(dir.resolve(name), dir.resolve(name + "~"), StandardCopyOption.REPLACE_EXISTING);
                }
            }
            for (var file : after.entrySet()) {
                String text = file.getValue();
                if (!text.equals(before.get(file.getKey()))) {
                    try (var writer = Files.newBufferedWriter(dir.resolve(file.getKey()))) {
                        writer.write(text, 0, text.length() / 2);
                        writer.flush();
                        writer.write(text.substring(text.length() / 2));
                    }
                }
            }
        }
    },

    /** As the kubelet does: a new hidden folder, one rename of the link {@code ..data}, and then the visible links. */
    CONFIG_MAP {
        @Override
        void save(Path dir, Map<String, String> before, Map<String, String> after) throws IOException {
            Path version = Files.createTempDirectory(dir, "..version");
            for (var file : after.entrySet()) {
                Path path = version.resolve(file.getKey());
                Files.createDirectories(Objects.requireNonNull(path.getParent()));
                Files.setLastModifiedTime(Files.writeString(path, file.getValue()), FileTime.fromMillis(0));
            }
            Files.move(
                    Files.createSymbolicLink(dir.resolve("..data_tmp"), dir.relativize(version)),
                    dir.resolve("..data"),
                    StandardCopyOption.ATOMIC_MOVE);
            for (String name : List.of("drover.yaml", "routes")) {
                if (!Files.exists(version.resolve(name))) {
                    Files.deleteIfExists(dir.resolve(name));
                } else if (Files.notExists(dir.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                    Files.createSymbolicLink(dir.resolve(name), Path.of("..data", name));
                }
            }
        }
    };

    /** Both maps give each file's text by its path in the folder. */
    abstract void save(Path dir, Map<String, String> before, Map<String, String> after) throws IOException;
}
