package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.harness.Disruptive;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a case of {@code make bench}: a class in this package, named like {@code ColdStartBench} for the case
 * {@code cold-start}. It runs alone, and its tests may take {@link Results} beside all that an end-to-end test takes.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(BenchExtension.class)
@Disruptive
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@interface Benchmark {}
