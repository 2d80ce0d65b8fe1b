package dev.sandglass.api.spec;

import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Optional;

/** What the statuses of all resources have. */
public interface ResourceStatus {
    long observedGeneration();

    List<Condition> conditions();

    default Optional<Condition> condition(String type) {
        return conditions().stream()
                .filter(condition -> type.equals(condition.getType()))
                .findFirst();
    }
}
