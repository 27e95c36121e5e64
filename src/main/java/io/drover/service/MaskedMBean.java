package io.drover.service;

import io.drover.model.Secrets;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes secrets out of the names of Camel's MBeans and out of all that they answer. Camel masks only some options of
 * some attributes, and not a secret in a URL's path or in a route's source.
 */
final class MaskedMBean {
    private MaskedMBean() {}

    /** The platform's server, which wraps each MBean that is registered through this. */
    static MBeanServer server() {
        MBeanServer platform = ManagementFactory.getPlatformMBeanServer();
        return (MBeanServer) Proxy.newProxyInstance(
                MaskedMBean.class.getClassLoader(),
                new Class<?>[] {MBeanServer.class},
                (proxy, method, args) -> method.getName().equals("registerMBean")
                        ? platform.registerMBean(wrap(args[0]), freeName(platform, (ObjectName) args[1]))
                        : call(platform, method, args));
    }

    /** Two endpoints may differ in their secrets alone. */
    private static ObjectName freeName(MBeanServer server, ObjectName name) throws JMException {
        String own = name.getKeyProperty("name");
        String plain = own != null && own.startsWith("\"") ? ObjectName.unquote(own) : "";
        String safe = Secrets.mask(plain);
        ObjectName free = name;
        for (int number = 1; !safe.equals(plain) && (number == 1 || server.isRegistered(free)); number++) {
            free = new ObjectName(name.toString()
                    .replace("name=" + own, "name=" + ObjectName.quote(number == 1 ? safe : safe + " " + number)));
        }
        return free;
    }

    private static Object wrap(Object bean) {
        if (!(bean instanceof DynamicMBean)) {
            return bean;
        }
        Class<?>[] faces = Stream.of(DynamicMBean.class, MBeanRegistration.class, NotificationEmitter.class)
                .filter(face -> face.isInstance(bean))
                .toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(MaskedMBean.class.getClassLoader(), faces, (proxy, method, args) -> {
            Object answer = call(bean, method, args);
            return switch (method.getName()) {
                case "getAttribute", "getAttributes", "invoke" -> mask(answer);
                default -> answer;
            };
        });
    }

    private static @Nullable Object call(Object target, Method method, Object[] args) throws Throwable {
        try {
            return method.invoke(target, args);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static @Nullable Object mask(@Nullable Object value) throws JMException {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return value;
        }
        String text = value instanceof Object[] array ? Arrays.deepToString(array) : value.toString();
        String safe = Secrets.mask(text);
        if (safe.equals(text)) {
            return value;
        } else if (value instanceof String) {
            return safe;
        } else if (value instanceof AttributeList attributes) {
            AttributeList masked = new AttributeList();
            for (Attribute attribute : attributes.asList()) {
                masked.add(new Attribute(attribute.getName(), mask(attribute.getValue())));
            }
            return masked;
        } else if (value instanceof TabularData table) {
            TabularDataSupport masked = new TabularDataSupport(table.getTabularType());
            for (Object row : table.values()) {
                CompositeData safeRow = (CompositeData) Objects.requireNonNull(mask(row));
                masked.remove(masked.calculateIndex(safeRow));
                masked.put(safeRow);
            }
            return masked;
        } else if (value instanceof CompositeData row) {
            Map<String, @Nullable Object> items = new HashMap<>();
            for (String key : row.getCompositeType().keySet()) {
                items.put(key, mask(row.get(key)));
            }
            return new CompositeDataSupport(row.getCompositeType(), items);
        }
        // Of a kind that cannot be built again without its secret.
        return null;
    }
}
