package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/** Runs the cases that {@code CASE} names, or all, each on a cluster at rest, and gives them the run's one {@link Results}. */
final class BenchExtension implements ExecutionCondition, ParameterResolver, InvocationInterceptor {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return chosen(System.getProperty("sandglass.cases", "")).contains(caseName(context.getRequiredTestClass()))
                ? ConditionEvaluationResult.enabled("chosen")
                : ConditionEvaluationResult.disabled("not in CASE");
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Results.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(
                        Results.class, key -> new Results(Project.find().resolve("e2e/target/bench")));
    }

    /** The deletion of the last case's namespace would compete with this one. */
    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        for (Object argument : call.getArguments()) {
            if (argument instanceof TestNamespace namespace) {
                eventually("earlier namespaces to go")
                        .atMost(Duration.ofMinutes(10))
                        .until(() -> namespace.client().namespaces().list().getItems().stream()
                                .noneMatch(HasMetadata::isMarkedForDeletion));
            }
        }
        test.proceed();
    }

    static List<String> chosen(String names) {
        List<String> known = ReflectionSupport.streamAllClassesInPackage(
                        Benchmark.class.getPackageName(),
                        type -> type.isAnnotationPresent(Benchmark.class),
                        name -> true)
                .map(BenchExtension::caseName)
                .sorted()
                .toList();
        List<String> asked = names.isBlank() ? known : List.of(names.strip().split("[, ]+"));
        if (!known.containsAll(asked)) {
            throw new Failure(
                    "CASE \"%s\" names an unknown case; choose among %s".formatted(names, String.join(",", known)));
        }
        return asked;
    }

    private static String caseName(Class<?> type) {
        return type.getSimpleName()
                .replaceFirst("Bench$", "")
                .replaceAll("(?<=.)(?=[A-Z])", "-")
                .toLowerCase(Locale.ROOT);
    }
}
