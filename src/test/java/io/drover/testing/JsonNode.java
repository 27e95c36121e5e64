package io.drover.testing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON value that a test walks; a step that leads nowhere fails the test. */
public record JsonNode(Object value) {

    public static JsonNode parse(String text) {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            parser.nextToken();
            JsonNode root = read(parser);
            if (parser.nextToken() != null) {
                throw new AssertionError("More than one JSON value: " + text);
            }
            return root;
        } catch (IOException e) {
            throw new AssertionError("Not JSON: " + text, e);
        }
    }

    /** Follows member names and list positions: {@code get("jobs", 0, "tables")}. */
    public JsonNode get(Object... path) {
        JsonNode node = this;
        for (Object step : path) {
            if (step instanceof Integer position) {
                node = node.list().get(position);
            } else if (node.value instanceof Map<?, ?> members && members.get(step) instanceof JsonNode member) {
                node = member;
            } else {
                throw new AssertionError("No " + step + " in " + node);
            }
        }
        return node;
    }

    /** The only object of this list whose member has the given text. */
    public JsonNode where(String member, String text) {
        List<JsonNode> found =
                list().stream().filter(it -> it.get(member).text().equals(text)).toList();
        if (found.size() != 1) {
            throw new AssertionError(found.size() + " have " + member + " = " + text + " in " + this);
        }
        return found.get(0);
    }

    public List<JsonNode> list() {
        return ((List<?>) value).stream().map(JsonNode.class::cast).toList();
    }

    public List<String> texts() {
        return list().stream().map(JsonNode::text).toList();
    }

    public String text() {
        return String.valueOf(value);
    }

    public long number() {
        return ((Number) value).longValue();
    }

    @Override
    public String toString() {
        return text();
    }

    private static JsonNode read(JsonParser parser) throws IOException {
        if (!parser.hasCurrentToken()) {
            throw new IOException("The text is empty");
        }
        return new JsonNode(
                switch (parser.currentToken()) {
                    case START_OBJECT -> readMembers(parser);
                    case START_ARRAY -> readItems(parser);
                    case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
                    case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
                    case VALUE_NULL -> null;
                    default -> parser.getText();
                });
    }

    private static Map<String, JsonNode> readMembers(JsonParser parser) throws IOException {
        Map<String, JsonNode> members = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            members.put(name, read(parser));
        }
        return members;
    }

    private static List<JsonNode> readItems(JsonParser parser) throws IOException {
        List<JsonNode> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(read(parser));
        }
        return items;
    }
}
