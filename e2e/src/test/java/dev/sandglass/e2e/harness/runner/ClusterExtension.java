package dev.sandglass.e2e.harness.runner;

import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Gives each class its turn on a cluster, hands out namespaces, and shows their state when a test fails. JUnit closes all. */
public final class ClusterExtension
        implements BeforeAllCallback, AfterEachCallback, ParameterResolver, LifecycleMethodExecutionExceptionHandler {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(ClusterExtension.class);

    @Override
    public void beforeAll(ExtensionContext context) throws InterruptedException {
        context.getStore(STORE).put(Lane.class, lane(context).enter(isDisruptive(context)));
        cluster(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == TestCluster.class || type == TestNamespace.class || type == UserShell.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        TestCluster cluster = cluster(context);
        if (parameter.getParameter().getType() == TestCluster.class) {
            return cluster;
        }
        String owner = context.getRequiredTestClass().getSimpleName();
        TestNamespace namespace = context.getStore(STORE)
                .getOrComputeIfAbsent(context.getUniqueId(), key -> cluster.newNamespace(owner), TestNamespace.class);
        if (parameter.getParameter().getType() == TestNamespace.class) {
            return namespace;
        }
        Packages packages = context.getRoot()
                .getStore(STORE)
                .getOrComputeIfAbsent(Packages.class, key -> Packages.build(cluster), Packages.class);
        return UserShell.open(packages, cluster.clients(), namespace.name());
    }

    @Override
    public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        describe(context, failure);
        throw failure;
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        context.getExecutionException().ifPresent(failure -> describe(context, failure));
        if (isDisruptive(context)) {
            cluster(context).restore();
        }
    }

    private static void describe(ExtensionContext context, Throwable failure) {
        if (failure instanceof TestAbortedException) {
            return;
        }
        var report = new StringBuilder("==== The cluster after the failure of " + context.getDisplayName() + "\n");
        for (var level = Optional.of(context);
                level.isPresent();
                level = level.get().getParent()) {
            if (context.getStore(STORE).get(level.get().getUniqueId()) instanceof TestNamespace namespace) {
                report.append(namespace.describe());
            }
        }
        System.out.println(report.append(cluster(context).release().describe()));
    }

    private static boolean isDisruptive(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getRequiredTestClass(), Disruptive.class);
    }

    private static TestCluster cluster(ExtensionContext context) {
        return lane(context).cluster();
    }

    /** A second local cluster is cheap, and lets the disruptive classes take their turns beside all the others. */
    private static Lane lane(ExtensionContext context) {
        String backEnd = System.getProperty("sandglass.cluster", "local");
        // Beside the old stack, the classes with a cluster of their own are running.
        boolean hasTwo = backEnd.equals("local") && TestCluster.stack() == Stack.CURRENT;
        String name = hasTwo && isDisruptive(context) ? "disruptive" : "test";
        return context.getRoot().getStore(STORE).getOrComputeIfAbsent(name, key -> new Lane(name, backEnd), Lane.class);
    }
}
