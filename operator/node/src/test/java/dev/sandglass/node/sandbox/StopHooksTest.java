package dev.sandglass.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.watch.CachedFields;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

class StopHooksTest {
    private static String hooksOf(String spec) {
        return StopHooks.of(CachedFields.serialization()
                .unmarshal("spec: {runtimeClassName: gvisor-sandglass, " + spec + "}", Pod.class));
    }

    @Test
    void commandIsSpelledAsGoSpellsIt() {
        assertThat(hooksOf("""
                terminationGracePeriodSeconds: 45,
                containers: [{lifecycle: {preStop: {exec: {command: ["a >b && <c", "\\e\\n", '\\uABCD é']}}}}]"""))
                .isEqualTo("45 [\"a \\u003eb \\u0026\\u0026 \\u003cc\",\"\\u001b\\n\",\"\\\\uABCD é\"]\n");
    }

    @Test
    void probesCommandAndHooksOfOtherKindsWakeNothing() {
        assertThat(hooksOf("""
                initContainers: [{lifecycle: {preStop: {exec: {command: [flush]}}}}],
                containers: [
                  {lifecycle: {preStop: {exec: {command: [check]}}}},
                  {lifecycle: {preStop: {sleep: {seconds: 1}}}, readinessProbe: {exec: {command: [check]}}}]""")).isEqualTo("2 [\"flush\"]\n");
    }
}
