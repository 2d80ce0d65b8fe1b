package dev.sandglass.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.node.install.RestartLease;
import dev.sandglass.node.install.RestartTurns.WaitingException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@EndToEnd
class RestartLeaseIT {
    private static RestartLease agent(TestNamespace namespace, String node, int minutesLater) {
        return new RestartLease(
                namespace.client(), node, Clock.offset(Clock.systemUTC(), Duration.ofMinutes(minutesLater)));
    }

    @Test
    void turnPassesOnWhenItsNodeEndsItEvenWithAnotherAgent(TestNamespace namespace) throws IOException {
        agent(namespace, "one", 0).take();
        RestartLease two = agent(namespace, "two", 0);

        two.end();
        assertThatThrownBy(two::take).isInstanceOf(WaitingException.class).hasMessageContaining("one");

        agent(namespace, "one", 0).end();
        two.take();
        assertThatThrownBy(agent(namespace, "one", 0)::take).hasMessageContaining("two");
    }

    @Test
    void turnOfANodeThatNeverCameBackRunsOut(TestNamespace namespace) throws IOException {
        agent(namespace, "gone", 0).take();

        agent(namespace, "next", 11).take();

        assertThat(namespace
                        .get("lease/sandglass-restart")
                        .at("/spec/holderIdentity")
                        .asText())
                .isEqualTo("next");
    }

    @Test
    void oneOfManyThatAskAtOnceGetsTheTurn(TestNamespace namespace) {
        assertThat(IntStream.range(0, 8).parallel().filter(node -> {
                    try {
                        agent(namespace, "node-" + node, 0).take();
                        return true;
                    } catch (IOException waiting) {
                        return false;
                    }
                }))
                .hasSize(1);
    }
}
