package dev.sandglass.e2e.harness;

import dev.sandglass.e2e.harness.runner.ClusterExtension;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a class of tests on a cluster, beside other such classes.
 *
 * <p>Constructors and methods may take a {@link TestCluster} and a {@link TestNamespace}. A test, with its
 * {@code @BeforeEach}, gets a namespace of its own; the constructor and {@code @BeforeAll} share one for the class.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(ClusterExtension.class)
public @interface EndToEnd {}
