package dev.sandglass.e2e.shared;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.SharedClockHandle;
import dev.sandglass.client.SharedClockRequest;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.harness.clock.SharedClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@EndToEnd
class SharedClockCommandIT {
    @Test
    void commandCreatesSteersShowsAndDeletesAClock(UserShell user, TestNamespace namespace) {
        assertThat(user.sandglass("clock", "create", "billing", "--start", "2028-01-31 23:00Z", "--rate", "0")
                        .output())
                .isEqualTo("clock billing is at 2028-01-31T23:00:00Z, at the rate 0\n");
        assertThat(user.sandglass("create", "--clock-follow", "biling").stderr())
                .contains("there is no clock biling");
        user.sandglass("create", "--name", "box", "--clock-follow", "clock/billing")
                .output();

        user.sandglass("clock", "advance", "clock/billing", "--to", "2028-02-29T00:00:00Z", "--step", "1d")
                .output();
        assertThat(namespace.exec("box", "date", "-u", "+%FT%T")).isEqualTo("2028-02-29T00:00:00");
        user.sandglass("clock", "set", "clock/billing", "2001-02-03T04:05:06Z").output();
        assertThat(namespace.exec("box", "date", "-u", "+%FT%T")).isEqualTo("2001-02-03T04:05:06");

        assertThat(user.sandglass("clock", "rate", "box", "2").stderr())
                .contains("follows a shared one; change clock/billing");
        assertThat(user.sandglass("clock", "clock/billing").output())
                .containsPattern("Time: +2001-02-03T04:05:06Z")
                .containsPattern("Followers: +1/1");
        assertThat(user.sandglass("list").output())
                .containsPattern("box .* clock/billing")
                .containsPattern("billing +Ready +2001");
        assertThat(user.sandglass("delete", "clock/billing", "box").output()).contains("clock billing is deleted");
    }

    @Test
    void advancesAtOnceAllCountAndARefusedOneIsTakenBack(UserShell user, TestNamespace namespace) {
        Instant start = Instant.parse("2116-01-01T00:00:00Z");
        try (Sandglass client =
                Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SharedClockHandle shared =
                    client.createClock(SharedClockRequest.start(start).rate(0));
            var box = client.create(SandboxRequest.fromImage("busybox:stable").clockFollow(shared.name()));

            Stream.generate(() -> CompletableFuture.runAsync(
                            () -> shared.clock().advance(Duration.ofHours(6), Duration.ofHours(1)),
                            task -> new Thread(task).start()))
                    .limit(4)
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThatThrownBy(
                            () -> shared.clock().advance(Duration.ofDays(53_325).plusHours(6)))
                    .hasMessageContainingAll("2261", "taken back");

            new SharedClock(namespace, shared.name()).await("Synchronized");
            assertThat(shared.clock().now()).isEqualTo(start.plus(Duration.ofDays(1)));
            assertThat(box.exec("date", "-u", "+%FT%T").stdout()).isEqualTo("2116-01-02T00:00:00\n");
        }
        eventually("the clock to go").until(() -> namespace.names("sandglass").isEmpty());
    }

    @Test
    void clockGoesAfterItsTtl(TestNamespace namespace) {
        namespace.apply(SharedClock.manifest("brief", "ttl: 1s"));

        eventually("the clock to go").until(() -> new SharedClock(namespace, "brief").get() == null);
    }
}
