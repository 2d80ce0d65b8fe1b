package dev.sandglass.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The class starts clusters itself. {@code make test-all} runs one such class at a time, beside the old stack. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("own-cluster")
@ResourceLock("own-cluster")
@EnabledIfSystemProperty(
        named = "sandglass.cluster",
        matches = "local|up",
        disabledReason = "this run uses no local cluster")
public @interface OwnCluster {}
