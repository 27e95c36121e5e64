package io.drover.service;

import org.apache.camel.CamelContext;

/** Something that lives as long as the service does, such as the console. */
@FunctionalInterface
public interface Companion {

    /** Called once Camel has started, and before the jobs are ready. What it returns is closed after they have stopped. */
    AutoCloseable start(Jobs jobs, CamelContext camel) throws Exception;
}
