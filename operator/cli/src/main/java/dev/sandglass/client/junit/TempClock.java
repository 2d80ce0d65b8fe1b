package dev.sandglass.client.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fills a parameter of the type {@link dev.sandglass.client.SharedClockHandle} with a new SandboxClock, which lasts as a
 * {@link TempSandbox} does. A {@code @TempSandbox(followsClock = true)} after it, or in a test that it outlasts, follows it.
 */
@Documented
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(TempClockExtension.class)
public @interface TempClock {
    /** The date at which it begins, such as {@code 2028-01-31T23:00:00Z}. */
    String start() default "";

    /** Its distance from the real date, such as {@code -400d}. */
    String offset() default "";

    /** How many seconds pass on it in a real one, from 0 to 86400. */
    double rate() default 1;
}
