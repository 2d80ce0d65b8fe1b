package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** One port of a Sandbox's Service. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@PreserveUnknownFields
public record Port(
        @JsonPropertyDescription("The Service's port.") @Required @Min(1) @Max(Port.HIGHEST)
        int port,

        @JsonPropertyDescription("Its name in the Service. The default is like tcp-80.")
        @Size(max = 63)
        @Pattern(Port.DNS_LABEL)
        @Nullable
        String name,

        @JsonPropertyDescription("The port on which the guest listens, if it is another.")
        @Min(1)
        @Max(Port.HIGHEST)
        @Nullable
        Integer targetPort,

        @JsonPropertyDescription("TCP (the default) or UDP.") @Nullable
        Protocol protocol) {
    public static final int HIGHEST = 65_535;
    public static final int MAX_COUNT = 32;

    static final String DNS_LABEL = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

    /** Those that gVisor's network has. */
    public enum Protocol {
        TCP,
        UDP
    }

    public static Port tcp(int port) {
        return new Port(port, null, null, null);
    }
}
