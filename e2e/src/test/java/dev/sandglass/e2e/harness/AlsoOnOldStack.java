package dev.sandglass.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** {@code make test-all} runs the class a second time, on one node with gVisor 20240729 and containerd 1.7. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("old-stack")
public @interface AlsoOnOldStack {}
