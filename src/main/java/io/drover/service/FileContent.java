package io.drover.service;

import java.nio.file.Files;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.charset.StandardCharsets;

import java.nio.ByteBuffer;

/**
 * What a file held at one moment. Edits are found by comparing these, since neither times nor events show that a link
 * on the way to a file was swapped.
 *
 * @param fault why it could not be read; empty if it could
 */
record FileContent(Path file, ByteBuffer bytes, String fault) {

    static FileContent read(Path file, int mostMegabytes) {
        try {
            if (!Files.isRegularFile(file)) {
                return unreadable(file, "It is no file, or a link to none: mend or remove it.");
            }
            return Files.size(file) > (long) mostMegabytes << 20
                    ? unreadable(file, "It is larger than " + mostMegabytes + " MB: split it.")
                    : new FileContent(file, ByteBuffer.wrap(Files.readAllBytes(file)), "");
        } catch (IOException e) {
            return unreadable(file, "It cannot be read (" + e + "): check its permissions.");
        }
    }

    static FileContent unreadable(Path file, String fault) {
        return new FileContent(file, ByteBuffer.allocate(0), fault);
    }

    byte[] array() {
        if (!fault.isEmpty()) {
            throw new BadFile(file.toString(), 0, fault);
        }
        return bytes.array();
    }

    /** For a look at what is ASCII in it, whatever its encoding. */
    String skim() {
        return new String(bytes.array(), StandardCharsets.ISO_8859_1);
    }
}
