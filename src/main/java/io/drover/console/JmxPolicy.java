package io.drover.console;

import java.util.Map;
import java.util.Set;
import javax.management.ObjectName;
import org.jolokia.server.core.restrictor.AllowAllRestrictor;
import org.jolokia.server.core.util.RequestType;

/**
 * What Jolokia may reach. It lists what is allowed, so an MBean or operation that a new library brings is out of reach.
 * Who may ask is settled before, by {@link Origins} and {@link Login}.
 */
final class JmxPolicy extends AllowAllRestrictor {
    private static final String OWN_DOMAIN = "io.drover";

    private static final Set<RequestType> REQUESTS =
            Set.of(RequestType.VERSION, RequestType.LIST, RequestType.SEARCH, RequestType.READ, RequestType.EXEC);

    private static final Set<String> DOMAINS = Set.of(
            OWN_DOMAIN,
            "org.apache.camel",
            "quartz",
            "com.zaxxer.hikari",
            "kafka.producer",
            "kafka.consumer",
            "java.lang",
            "java.nio");

    /** Camel's tracers and its debugger hold rows, and evaluate expressions. */
    private static final String TRACER = "org.apache.camel:tracer";

    /** Passwords are given to a JVM in these. */
    private static final Set<String> SECRET_ATTRIBUTES = Set.of("SystemProperties", "InputArguments");

    /** By domain and type. An XML dump is allowed only without arguments, which would fill its placeholders in. */
    private static final Map<String, Set<String>> OPERATIONS = Map.of(
            "org.apache.camel:context", Set.of("dumpRoutesAsXml()", "dumpRoutesStatsAsXml"),
            "org.apache.camel:routes", Set.of("dumpRouteAsXml()", "dumpRouteStatsAsXml", "start()", "stop()"),
            "org.apache.camel:services", Set.of("browse()"),
            "quartz:QuartzScheduler", Set.of("getTriggerState"),
            "java.lang:Threading", Set.of("dumpAllThreads(boolean,boolean)", "findDeadlockedThreads()"));

    @Override
    public boolean isTypeAllowed(RequestType type) {
        return REQUESTS.contains(type);
    }

    @Override
    public boolean isObjectNameHidden(ObjectName name) {
        return !DOMAINS.contains(name.getDomain()) || kindOf(name).equals(TRACER);
    }

    @Override
    public boolean isAttributeReadAllowed(ObjectName name, String attribute) {
        return !isObjectNameHidden(name) && !SECRET_ATTRIBUTES.contains(attribute);
    }

    @Override
    public boolean isAttributeWriteAllowed(ObjectName name, String attribute) {
        return false;
    }

    @Override
    public boolean isOperationAllowed(ObjectName name, String operation) {
        return name.getDomain().equals(OWN_DOMAIN)
                || OPERATIONS.getOrDefault(kindOf(name), Set.of()).contains(operation.replace(" ", ""));
    }

    private static String kindOf(ObjectName name) {
        return name.getDomain() + ":" + name.getKeyProperty("type");
    }
}
