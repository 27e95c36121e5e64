package io.drover.service;

import io.drover.dialect.Failures;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.builder.NoErrorHandlerBuilder;
import org.apache.camel.model.EndpointRequiredDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.ToDefinition;

/** One route of one version of a file. */
record XmlRoute(FileContent source, RouteDefinition definition) {

    static List<XmlRoute> allIn(FileContent source) {
        return XmlRoutes.parse(source).stream()
                .map(route -> new XmlRoute(source, passingFailuresOn(route)))
                .toList();
    }

    /** A called route's failure goes into the job's report as one sentence, not into the log as a stack trace. */
    private static RouteDefinition passingFailuresOn(RouteDefinition route) {
        if (route.getInput().getUri().startsWith("direct:")
                && route.getOutputs().stream().noneMatch(OnExceptionDefinition.class::isInstance)) {
            route.setErrorHandlerFactoryIfNull(new NoErrorHandlerBuilder());
        }
        return route;
    }

    String id() {
        return definition.getId();
    }

    /** The name by which it is called; empty if it has a consumer of its own, such as a timer. */
    Optional<String> entrance() {
        return Gates.nameIn(definition.getInput().getUri());
    }

    /** A copy that Camel has not yet run. */
    XmlRoute afresh() {
        return allIn(source).stream()
                .filter(route -> route.id().equals(id()))
                .findFirst()
                .orElseThrow();
    }

    /** Throws if it calls a {@code direct:} route that is not among these. */
    void expectCallees(Set<String> entrances) {
        for (ToDefinition call :
                ProcessorDefinitionHelper.filterTypeInOutputs(definition.getOutputs(), ToDefinition.class)) {
            String uri = String.valueOf(call.getUri());
            if (!uri.contains("{{")
                    && !uri.contains("failIfNoConsumers")
                    && !Gates.nameIn(uri).map(entrances::contains).orElse(true)) {
                throw fault(
                        call.getLineNumber(),
                        "It sends to " + uri + ", from which no route reads: add such a route, or correct the name.");
            }
        }
    }

    BadFile fault(String cause) {
        return fault(definition.getLineNumber(), cause);
    }

    private BadFile fault(int line, String cause) {
        return new BadFile(source.file().toString(), line, "Route " + id() + ": " + cause);
    }

    /** Camel's failure to build or start it, at the step that the failure speaks of. */
    BadFile blame(Throwable failure) {
        // The outermost message recites the whole route.
        String causes = Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
                .map(cause -> String.valueOf(cause.getMessage()))
                .collect(Collectors.joining("\n"))
                .replace("://", ":");
        int line = Stream.concat(
                        steps().filter(step ->
                                        textOf(step).filter(causes::contains).isPresent())
                                .sorted(Comparator.comparing(
                                        step -> -textOf(step).orElse("").length())),
                        steps().filter(step ->
                                String.valueOf(failure.getMessage()).contains(">>> " + step)))
                .map(ProcessorDefinition::getLineNumber)
                .findFirst()
                .orElse(definition.getInput().getLineNumber());
        return fault(
                line, Failures.firstLine(Failures.root(failure)) + ". Correct the route, or application.properties.");
    }

    private Stream<ProcessorDefinition<?>> steps() {
        return ProcessorDefinitionHelper.filterTypeInOutputs(definition.getOutputs(), ProcessorDefinition.class)
                .stream()
                .map(step -> (ProcessorDefinition<?>) step);
    }

    /** What the user wrote in a step: its URI without the options, which Camel sorts, or its expression. */
    private static Optional<String> textOf(ProcessorDefinition<?> step) {
        String text = step instanceof EndpointRequiredDefinition call
                ? String.valueOf(call.getEndpointUri()).replace("://", ":").replaceAll("\\?.*|^\\{\\{|}}$", "")
                : step instanceof ExpressionNode node && node.getExpression() != null
                        ? node.getExpression().getExpression()
                        : null;
        return Optional.ofNullable(text).map(String::strip).filter(it -> !it.isEmpty());
    }
}
