package dev.sandglass.controller.sandbox;

import dev.sandglass.controller.status.Verdict;

/** A part of a {@link Decision}: what to tell, and what to do. */
record Move(Verdict verdict, Decision.Step step) {
    static Move rest(Verdict verdict) {
        return new Move(verdict, new Decision.Rest());
    }
}
