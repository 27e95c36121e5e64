package io.drover.console;

import io.drover.model.ConfigException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the console listens.
 *
 * @param port 0 for any free one
 * @param isChosen whether the user asked for it, so that no other port will do
 */
record Address(InetAddress host, int port, boolean isChosen) {
    static final Address DEFAULT = new Address(InetAddress.getLoopbackAddress(), 8080, false);

    private static final Pattern FORM =
            Pattern.compile("(?:(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+]):)?(?<port>\\d{1,5})");
    private static final int HIGHEST_PORT = 65_535;

    static Address parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group("port")) > HIGHEST_PORT) {
            throw new ConfigException("The console's address (--console, or DROVER_CONSOLE) is not understood:"
                    + " write PORT, HOST:PORT or off, with a port from 0 to 65535.");
        }
        String host = parts.group("host");
        try {
            return new Address(
                    host == null ? DEFAULT.host : InetAddress.getByName(host),
                    Integer.parseInt(parts.group("port")),
                    true);
        } catch (UnknownHostException e) {
            throw new ConfigException(
                    "The console's host " + host + " is unknown: name one of this machine, or 0.0.0.0 for all.", e);
        }
    }

    Address withPort(int other) {
        return new Address(host, other, isChosen);
    }

    @Override
    public String toString() {
        String name = host.getHostAddress();
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
}
