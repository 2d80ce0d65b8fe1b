package dev.sandglass.client.junit;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.client.Sandglass;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** What the resolvers have in common. All sandboxes and clocks of a run share one client. */
abstract class TempResourceExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace STORE =
            ExtensionContext.Namespace.create(TempResourceExtension.class);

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

    static void requireType(ParameterContext parameter, Class<?> annotation, Class<?> type) {
        if (parameter.getParameter().getType() != type) {
            throw new ExtensionConfigurationException("@" + annotation.getSimpleName() + " is on "
                    + parameter.getParameter() + "; give it the type " + type.getSimpleName());
        }
    }

    /** Runs {@code closing} when the context ends. */
    static <T> T keep(ExtensionContext context, Object key, T handle, Runnable closing) {
        context.getStore(STORE).put(key, new Stored<>(handle, closing));
        return handle;
    }

    /** What this context, or one around it, keeps. */
    static <T> Optional<T> kept(ExtensionContext context, Class<T> type) {
        return Optional.ofNullable(context.getStore(STORE).get(type, Stored.class))
                .map(stored -> type.cast(stored.value()));
    }

    static Sandglass client(ExtensionContext context) {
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

    static @Nullable String given(String attribute) {
        return attribute.isEmpty() ? null : attribute;
    }
}
