package dev.sandglass.e2e.bench;

import java.math.BigDecimal;

/** A limit on a median, or on its ratio to the baseline's. */
record Goal(boolean ofRatio, boolean isUpperLimit, double limit) {
    static Goal ratioAtMost(double times) {
        return new Goal(true, true, times);
    }

    static Goal ratioAtLeast(double times) {
        return new Goal(true, false, times);
    }

    /** In the unit of the samples. */
    static Goal atMost(double limit) {
        return new Goal(false, true, limit);
    }

    static Goal atLeast(double limit) {
        return new Goal(false, false, limit);
    }

    boolean holds(Samples measured, Samples baseline) {
        double figure = ofRatio ? measured.median() / baseline.median() : measured.median();
        return isUpperLimit ? figure <= limit : figure >= limit;
    }

    String text(String unit) {
        String number = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
        return (isUpperLimit ? "<= " : ">= ") + number + (ofRatio ? "x" : " " + unit);
    }
}
