package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@EndToEnd
class GettingStartedIT {
    private static final String PAGE = "docs/getting-started.md";

    @Test
    void sandboxRunsOnALeapDayPausesAndIsDeleted(
            @From(page = PAGE, with = "kind: Sandbox") Example manifest,
            @From(page = PAGE, with = "kubectl apply") Example create,
            @From(page = PAGE, with = "sandglass pause") Example pause,
            @From(page = PAGE, with = "sandglass run") Example run,
            @From(page = PAGE, with = "sandglass delete") Example delete,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        manifest.saveAs("leap-day.yaml", user);

        assertThat(Example.date(create.type(user).get(2))).isBetween("2028-02-29T09:00:00Z", "2028-02-29T10:00:00Z");
        assertThat(pause.type(user)).allSatisfy(printed -> assertThat(printed).contains("2028-02-29T09:"));
        assertThat(run.type(user)).containsExactly("Saturday");
        delete.type(user);

        assertThat(namespace.names("sbx")).noneMatch(name -> name.endsWith("/leap-day"));
    }
}
