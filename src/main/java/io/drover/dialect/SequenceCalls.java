package io.drover.dialect;

import io.drover.model.TableName;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds the sequences that an expression draws on: {@code NEXT VALUE FOR s}, {@code nextval(s)} or {@code s.NEXTVAL}. */
final class SequenceCalls {
    private SequenceCalls() {}

    /** The schema is that of a name which has none. */
    static Set<TableName> in(String expression, String schema) {
        List<Token> tokens = Token.split(expression);
        Set<TableName> sequences = new LinkedHashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.is("next") && is(tokens, i + 1, "value") && is(tokens, i + 2, "for") && i + 3 < tokens.size()) {
                sequences.add(nameAt(tokens, i + 3, schema));
            } else if (token.is("nextval") && is(tokens, i + 1, "(")) {
                List<Token> argument = tokens.subList(i + 2, tokens.size()).stream()
                        .dropWhile(it -> it.is("("))
                        .toList();
                List<Token> name = !argument.isEmpty() && argument.get(0).type() == Token.Type.STRING
                        ? Token.split(argument.get(0).text())
                        : argument;
                if (!name.isEmpty()) {
                    sequences.add(nameAt(name, 0, schema));
                }
            } else if (token.text().equalsIgnoreCase("nextval") && i >= 2 && is(tokens, i - 1, ".")) {
                sequences.add(
                        i >= 4 && is(tokens, i - 3, ".")
                                ? nameAt(tokens, i - 4, schema)
                                : new TableName(schema, tokens.get(i - 2).text()));
            }
        }
        return sequences;
    }

    private static TableName nameAt(List<Token> tokens, int at, String schema) {
        return is(tokens, at + 1, ".") && at + 2 < tokens.size()
                ? new TableName(tokens.get(at).text(), tokens.get(at + 2).text())
                : new TableName(schema, tokens.get(at).text());
    }

    private static boolean is(List<Token> tokens, int at, String text) {
        return at < tokens.size() && tokens.get(at).is(text);
    }
}
