package io.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drover.model.ConfigException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;

/** The console's password. Its text form says where a person finds it, and is safe to log. */
final class Password {
    private static final String VARIABLE = "DROVER_CONSOLE_PASSWORD";
    private static final String FILE_VARIABLE = VARIABLE + "_FILE";
    private static final int SHORTEST = 8;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] secret;
    private final String place;

    private Password(String secret, String place) {
        if (secret.length() < SHORTEST) {
            throw new ConfigException("The console's password in " + place + " is too short: give it at least "
                    + SHORTEST + " characters.");
        }
        this.secret = secret.getBytes(UTF_8);
        this.place = place;
    }

    /** The one that the environment gives, or else the one generated at the folder's first start. */
    static Password of(Map<String, String> environment, Path dir) {
        String given = environment.get(VARIABLE);
        String file = environment.get(FILE_VARIABLE);
        if (given != null && file != null) {
            throw new ConfigException(VARIABLE + " and " + FILE_VARIABLE + " are both set: keep one.");
        }
        if (given != null) {
            return new Password(given, VARIABLE);
        }
        try {
            return read(file != null ? Path.of(file) : generated(dir));
        } catch (IOException e) {
            throw new ConfigException(
                    "The console's password file cannot be used (" + e + "): check its name and permissions, or set "
                            + VARIABLE + ".",
                    e);
        }
    }

    /** 144 random bits, in characters that need no quoting. */
    static String random() {
        byte[] bits = new byte[18];
        RANDOM.nextBytes(bits);
        return Base64.getUrlEncoder().encodeToString(bits);
    }

    boolean matches(String attempt) {
        return MessageDigest.isEqual(attempt.getBytes(UTF_8), secret);
    }

    private static Password read(Path file) throws IOException {
        return new Password(
                Files.readString(file).lines().findFirst().orElse(""),
                file.toAbsolutePath().normalize().toString());
    }

    private static Path generated(Path dir) throws IOException {
        Path folder = dir.resolve(".drover");
        Path file = folder.resolve("console-password");
        if (Files.exists(file)) {
            return file;
        }
        if (!Files.isWritable(dir)) {
            Path temporary = draft(Path.of(System.getProperty("java.io.tmpdir")));
            temporary.toFile().deleteOnExit();
            return temporary;
        }
        Files.writeString(Files.createDirectories(folder).resolve(".gitignore"), "*\n");
        Path draft = draft(folder);
        try {
            Files.move(draft, file);
        } catch (FileAlreadyExistsException e) {
            // Another service of this folder was quicker.
            Files.delete(draft);
        }
        return file;
    }

    /** Only its owner may read a temporary file. */
    private static Path draft(Path folder) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "drover-console-password-", ""), random() + "\n");
    }

    @Override
    public String toString() {
        return place;
    }
}
