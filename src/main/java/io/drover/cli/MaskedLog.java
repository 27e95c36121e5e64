package io.drover.cli;

import io.drover.model.Secrets;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Standard error without secrets. The log, with its stack traces, is printed there a line at a time. */
final class MaskedLog extends PrintStream {
    MaskedLog(PrintStream err) {
        super(err, true, Charset.defaultCharset());
    }

    @Override
    public void print(@Nullable String text) {
        super.print(Secrets.mask(String.valueOf(text)));
    }
}
