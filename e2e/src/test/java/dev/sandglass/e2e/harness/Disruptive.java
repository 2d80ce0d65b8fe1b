package dev.sandglass.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * As {@link EndToEnd}, for tests that disturb the whole cluster. The class has a cluster to itself, and what a test stopped, killed
 * or upgraded through {@link TestCluster} is put back after it. Only {@code make test-all} runs it.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@EndToEnd
@Tag("disruptive")
public @interface Disruptive {}
