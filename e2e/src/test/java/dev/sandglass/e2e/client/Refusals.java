package dev.sandglass.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.SandglassException;
import dev.sandglass.devtool.host.Result;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Checks why the client or the command has refused something. */
final class Refusals {
    private Refusals() {}

    static void assertFails(ThrowingCallable request, String reason) {
        assertThatThrownBy(request)
                .isInstanceOfSatisfying(
                        SandglassException.class,
                        e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason));
    }

    static void assertFails(Result result, int exitCode, String... words) {
        assertThat(result.stderr()).contains(words);
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }
}
