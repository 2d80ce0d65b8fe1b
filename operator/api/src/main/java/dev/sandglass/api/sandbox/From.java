package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Another resource from which a Sandbox starts. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "(has(self.snapshot) ? 1 : 0) + (has(self.pool) ? 1 : 0) + (has(self.sandbox) ? 1 : 0) == 1",
        message = From.MESSAGE)
@PreserveUnknownFields
public record From(
        @JsonPropertyDescription("A SandboxSnapshot in this namespace. The Sandbox waits until it is Ready.")
        @Size(min = 1, max = 253)
        @Nullable
        String snapshot,

        @JsonPropertyDescription("A SandboxPool in this namespace. The Sandbox leases one of its members.")
        @Size(min = 1, max = 63)
        @Nullable
        String pool,

        @JsonPropertyDescription(
                "A Sandbox in this namespace. This one starts as a copy of it, memory included, once it is Ready.")
        @Size(min = 1, max = 63)
        @Nullable
        String sandbox) {
    public static final String MESSAGE =
            "needs exactly one of snapshot, pool and sandbox, such as from: {snapshot: NAME}";
}
