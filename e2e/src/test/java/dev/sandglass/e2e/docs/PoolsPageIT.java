package dev.sandglass.e2e.docs;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.util.List;
import org.junit.jupiter.api.Test;

@EndToEnd
class PoolsPageIT {
    private static final String PAGE = "docs/pools.md";

    @Test
    void leaseHasItsPoolsClock(
            @From(page = PAGE, with = "kind: SandboxPool") Example manifests,
            @From(page = PAGE, with = "kubectl exec") Example use,
            @From(page = PAGE, with = "get sbxpool") Example listing,
            UserShell user,
            TestNamespace namespace) {
        namespace.apply(manifests.replace("warm: 8", "warm: 1").text());
        namespace.awaitCondition("sandboxpool/last-month", "Ready");

        listing.type(user);
        List<String> printed = user.bash(
                        use.replace("=Ready", "=Ready --timeout=5m").text())
                .output()
                .lines()
                .toList();

        Example.assertDaysFromNow(printed.get(1), -30);
    }
}
