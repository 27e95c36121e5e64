package io.drover.service;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What a file held at one moment. Edits are found by comparing these, since neither times nor events show that a link
 * on the way to a file was swapped.
 *
 * @param bytes a character for each, so that what is ASCII can be searched for in any encoding
 * @param fault why it could not be read; empty if it could
 */
record FileContent(Path file, String bytes, String fault) {

    static FileContent of(Path file, byte[] bytes) {
        return new FileContent(file, new String(bytes, StandardCharsets.ISO_8859_1), "");
    }

    static FileContent read(Path file, int mostMegabytes) {
        try {
            if (!Files.isRegularFile(file)) {
                return unreadable(file, "It is no file, or a link to none: mend or remove it.");
            }
            return Files.size(file) > (long) mostMegabytes << 20
                    ? unreadable(file, "It is larger than " + mostMegabytes + " MB: split it.")
                    : of(file, Files.readAllBytes(file));
        } catch (IOException e) {
            return unreadable(file, "It cannot be read (" + e + "): check its permissions.");
        }
    }

    private static FileContent unreadable(Path file, String fault) {
        return new FileContent(file, "", fault);
    }

    byte[] array() {
        if (!fault.isEmpty()) {
            throw new BadFile(file.toString(), 0, fault);
        }
        return bytes.getBytes(StandardCharsets.ISO_8859_1);
    }
}
