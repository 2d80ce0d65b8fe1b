package dev.sandglass.node.snapshot.store;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** A number of bytes, as the chart's values spell it. */
public record Size(long bytes, String text) {
    public static Size parse(String value, String text) {
        try {
            BigDecimal bytes = Quantity.getAmountInBytes(new Quantity(text));
            if (bytes.signum() >= 0) {
                return new Size(bytes.setScale(0, RoundingMode.CEILING).longValueExact(), text);
            }
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(refusal(value, text), e);
        }
        throw new IllegalArgumentException(refusal(value, text));
    }

    private static String refusal(String value, String text) {
        return value + " \"" + text + "\" is not a size; write one such as 512Mi or 8Gi";
    }
}
