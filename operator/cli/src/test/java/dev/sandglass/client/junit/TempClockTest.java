package dev.sandglass.client.junit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Parameter;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TempClockTest {
    /** Only its annotations are read. */
    interface Parameters {
        void of(
                @TempClock(start = "2028-01-31 23:00") Object local,
                @TempSandbox(followsClock = true) Object follower,
                @TempSandbox(followsClock = true, clockRate = 2) Object steered);
    }

    private final Parameter[] parameters = Parameters.class.getMethods()[0].getParameters();

    @Test
    void badStartIsRefusedBeforeAnyClusterIsNeeded() {
        assertThatThrownBy(() -> TempClockExtension.request(parameters[0].getAnnotation(TempClock.class)))
                .hasMessageContaining("@TempClock start \"2028-01-31 23:00\" has no time zone");
    }

    @Test
    void followerNeedsAClockAndHasNoOptionsOfItsOwn() {
        assertThatThrownBy(() ->
                        TempSandboxExtension.opener(parameters[1].getAnnotation(TempSandbox.class), Optional.empty()))
                .hasMessageContaining("put a @TempClock parameter before it");
        assertThatThrownBy(() -> TempSandboxExtension.opener(
                        parameters[2].getAnnotation(TempSandbox.class), Optional.of("clock")))
                .hasMessageContaining("goes with no other clock option");
    }
}
