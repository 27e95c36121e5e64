package io.drover.job;

/** Where a migrated row's new id comes from. */
public sealed interface NewId {

    /** A sequence of the target, named like a table. */
    record FromSequence(String name) implements NewId {}

    /** The counter of the column itself. */
    record FromIdentity() implements NewId {}

    /** Drover counts, from here or from past the last id that is taken. */
    record FromCounter(long start) implements NewId {}
}
