package dev.sandglass.client.junit;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.SharedClockHandle;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;

/** Resolves {@link TempSandbox}. */
final class TempSandboxExtension extends TempResourceExtension {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.isAnnotated(TempSandbox.class);
    }

    @Override
    public SandboxHandle resolveParameter(ParameterContext parameter, ExtensionContext context) {
        requireType(parameter, TempSandbox.class, SandboxHandle.class);
        TempSandbox annotation = parameter.findAnnotation(TempSandbox.class).orElseThrow();
        SandboxHandle sandbox = opener(
                        annotation, kept(context, SharedClockHandle.class).map(SharedClockHandle::name))
                .apply(client(context));
        return keep(context, sandbox.name(), sandbox, sandbox::close);
    }

    /** Checks the annotation, before any cluster is needed. */
    static Function<Sandglass, SandboxHandle> opener(TempSandbox annotation, Optional<String> tempClock) {
        if (Stream.of(annotation.image(), annotation.snapshot(), annotation.pool())
                        .filter(source -> !source.isEmpty())
                        .count()
                > 1) {
            throw new ExtensionConfigurationException("@TempSandbox has more than one of image, snapshot and pool");
        }
        Optional<ClockOptions> clock = new ClockParser("@TempSandbox clock ")
                .parse(
                        given(annotation.clockOffset()),
                        given(annotation.clockStart()),
                        given(annotation.clockPause()),
                        Instant.now());
        SandboxRequest source = source(annotation);
        SandboxRequest request = withOthers(
                clock.map(options -> withClock(source, options, annotation)).orElse(source), annotation, tempClock);
        return client -> client.create(request);
    }

    private static SandboxRequest source(TempSandbox annotation) {
        if (!annotation.pool().isEmpty()) {
            return SandboxRequest.fromPool(annotation.pool());
        }
        return annotation.snapshot().isEmpty()
                ? SandboxRequest.fromImage(
                        annotation.image().isEmpty() ? SandboxDraft.DEFAULT_IMAGE : annotation.image())
                : SandboxRequest.fromSnapshot(annotation.snapshot());
    }

    private static SandboxRequest withClock(SandboxRequest source, ClockOptions clock, TempSandbox annotation) {
        SandboxRequest request = annotation.clockPause().isEmpty() ? source : source.clockPause(clock.pause());
        if (clock.wall() instanceof WallClock.Offset offset) {
            return request.clockOffset(offset.fromNode());
        }
        return clock.wall() instanceof WallClock.Start start ? request.clockStart(start.at()) : request;
    }

    private static SandboxRequest withOthers(
            SandboxRequest request, TempSandbox annotation, Optional<String> tempClock) {
        if (annotation.followsClock() && tempClock.isEmpty()) {
            throw new ExtensionConfigurationException(
                    "@TempSandbox follows a clock, but there is none; put a @TempClock parameter before it");
        }
        try {
            SandboxRequest rated =
                    Double.isNaN(annotation.clockRate()) ? request : request.clockRate(annotation.clockRate());
            return annotation.followsClock() ? rated.clockFollow(tempClock.orElseThrow()) : rated;
        } catch (IllegalArgumentException e) {
            throw new ExtensionConfigurationException("@TempSandbox " + e.getMessage(), e);
        }
    }
}
