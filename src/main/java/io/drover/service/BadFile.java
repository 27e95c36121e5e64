package io.drover.service;

import io.drover.model.DroverException;
import io.drover.model.Secrets;

/** A fault in one file of the folder. */
final class BadFile extends DroverException {
    private static final long serialVersionUID = 1L;

    private final transient Jobs.Problem problem;

    BadFile(String file, int line, String cause) {
        this(new Jobs.Problem(file, Math.max(0, line), Secrets.mask(cause)));
    }

    private BadFile(Jobs.Problem problem) {
        super(problem.toString());
        this.problem = problem;
    }

    Jobs.Problem problem() {
        return problem;
    }
}
