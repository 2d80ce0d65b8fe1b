package dev.sandglass.client.junit;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.SharedClockHandle;
import dev.sandglass.client.SharedClockRequest;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;

/** Resolves {@link TempClock}. */
final class TempClockExtension extends TempResourceExtension {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.isAnnotated(TempClock.class);
    }

    @Override
    public SharedClockHandle resolveParameter(ParameterContext parameter, ExtensionContext context) {
        requireType(parameter, TempClock.class, SharedClockHandle.class);
        SharedClockRequest request =
                request(parameter.findAnnotation(TempClock.class).orElseThrow());
        SharedClockHandle clock = client(context).createClock(request);
        keep(context, clock.name(), clock, clock::close);
        // Sandboxes follow the latest.
        return keep(context, SharedClockHandle.class, clock, () -> {});
    }

    /** Checks the annotation, before any cluster is needed. */
    static SharedClockRequest request(TempClock annotation) {
        ClockSpec written = new ClockSpec(
                given(annotation.offset()),
                given(annotation.start()),
                null,
                Double.toString(annotation.rate()),
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        WallClock beginning =
                new ClockParser("@TempClock ").parse(written, Instant.now()).wall();
        SharedClockRequest request = beginning instanceof WallClock.Start start
                ? SharedClockRequest.start(start.at())
                : SharedClockRequest.offset(
                        beginning instanceof WallClock.Offset offset ? offset.fromNode() : Duration.ZERO);
        return request.rate(annotation.rate());
    }
}
