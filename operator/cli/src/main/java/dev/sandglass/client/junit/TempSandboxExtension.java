package dev.sandglass.client.junit;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.internal.SandboxDraft;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Resolves {@link TempSandbox}. All sandboxes of a run share one client. */
final class TempSandboxExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace STORE =
            ExtensionContext.Namespace.create(TempSandboxExtension.class);

    /** JUnit closes only the one interface before 5.13, and has deprecated it for the other since. */
    @SuppressWarnings("deprecation")
    private record Stored<T>(T value, Runnable closing)
            implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            closing.run();
        }
    }

    /** Otherwise each test's constructor would hold its sandbox until the class ends, and a pool would run dry. */
    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.isAnnotated(TempSandbox.class);
    }

    @Override
    public SandboxHandle resolveParameter(ParameterContext parameter, ExtensionContext context) {
        if (parameter.getParameter().getType() != SandboxHandle.class) {
            throw new ExtensionConfigurationException(
                    "@TempSandbox is on " + parameter.getParameter() + "; give it the type SandboxHandle");
        }
        TempSandbox annotation = parameter.findAnnotation(TempSandbox.class).orElseThrow();
        SandboxHandle sandbox = opener(annotation).apply(client(context));
        context.getStore(STORE).put(sandbox.name(), new Stored<>(sandbox, sandbox::close));
        return sandbox;
    }

    /** Checks the annotation, before any cluster is needed. */
    static Function<Sandglass, SandboxHandle> opener(TempSandbox annotation) {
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
        SandboxRequest request = withRate(
                clock.map(options -> withClock(source, options, annotation)).orElse(source), annotation.clockRate());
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

    private static SandboxRequest withRate(SandboxRequest request, double rate) {
        try {
            return Double.isNaN(rate) ? request : request.clockRate(rate);
        } catch (IllegalArgumentException e) {
            throw new ExtensionConfigurationException("@TempSandbox " + e.getMessage(), e);
        }
    }

    private static Sandglass client(ExtensionContext context) {
        Stored<?> stored = context.getRoot()
                .getStore(STORE)
                .getOrComputeIfAbsent(Sandglass.class, key -> connect(context), Stored.class);
        return (Sandglass) stored.value();
    }

    private static Stored<Sandglass> connect(ExtensionContext context) {
        Sandglass.Builder builder = Sandglass.builder();
        context.getConfigurationParameter("sandglass.kubeconfig").map(Path::of).ifPresent(builder::kubeconfig);
        context.getConfigurationParameter("sandglass.context").ifPresent(builder::context);
        context.getConfigurationParameter("sandglass.namespace").ifPresent(builder::namespace);
        context.getConfigurationParameter("sandglass.timeout")
                .ifPresent(text -> builder.timeout(Durations.parse("sandglass.timeout", text)));
        Sandglass client = builder.connect();
        return new Stored<>(client, client::close);
    }

    private static @Nullable String given(String attribute) {
        return attribute.isEmpty() ? null : attribute;
    }
}
