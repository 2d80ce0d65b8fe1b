package dev.sandglass.client.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fills a parameter of the type {@link dev.sandglass.client.SandboxHandle} with a new, ready sandbox. That of a test or
 * of a {@code @BeforeEach} method is deleted after the test, and that of a {@code @BeforeAll} method after the class. That
 * of a constructor lasts as long as its instance, which by default is one test; before JUnit 5.12, as long as the class.
 *
 * <p>The cluster is the one that kubectl would use. The configuration parameters {@code sandglass.kubeconfig},
 * {@code sandglass.context}, {@code sandglass.namespace} and {@code sandglass.timeout} override that.
 */
@Documented
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(TempSandboxExtension.class)
public @interface TempSandbox {
    /** The image. Without an image, a snapshot or a pool, it is {@code busybox:stable}. */
    String image() default "";

    /** The SandboxSnapshot to restore. */
    String snapshot() default "";

    /** The SandboxPool to lease from. Each clock option here replaces the pool's. */
    String pool() default "";

    /** The guest's date at its start, such as {@code 2028-02-29T09:00:00Z}. */
    String clockStart() default "";

    /** The guest's distance from its node's clock, such as {@code -400d}. */
    String clockOffset() default "";

    /** What the guest's clocks do during a pause: {@code freeze} or {@code continue}. */
    String clockPause() default "";

    /** How many seconds pass for the guest in a real one, from 0 to 86400. Left out, it is 1 or the pool's. */
    double clockRate() default Double.NaN;

    /** Whether it follows the test's {@link TempClock}, in place of the other clock options. */
    boolean followsClock() default false;
}
