package io.drover.console;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.MimeTypes;

/** The browser's files. Each is read from the jar when it is asked for, so none takes memory or a place on disk. */
final class Assets {
    /** No part of it starts with a dot, so it cannot leave its folder. */
    private static final Pattern FILE = Pattern.compile("(/\\w[\\w.-]*+)++");

    private Assets() {}

    static Optional<byte[]> read(String folder, String path) throws IOException {
        if (!FILE.matcher(path).matches() || !path.contains(".")) {
            return Optional.empty();
        }
        try (InputStream file = Assets.class.getResourceAsStream(folder + path)) {
            return file == null ? Optional.empty() : Optional.of(file.readAllBytes());
        }
    }

    static Reply reply(String path, byte[] content) {
        String type = MimeTypes.DEFAULTS.getMimeByExtension(path);
        return Reply.of(HttpStatus.OK_200, Objects.requireNonNullElse(type, "text/plain"), content);
    }

    /** A file of the status page or the login page. */
    static Reply page(String path) throws IOException {
        return read("page", path).map(content -> reply(path, content)).orElseGet(Reply::notFound);
    }
}
