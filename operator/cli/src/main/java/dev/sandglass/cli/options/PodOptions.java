package dev.sandglass.cli.options;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.spec.Network;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for a new pod's resources, network and ports. Even a restore of memory may change these. */
public final class PodOptions {
    private static final Pattern PORT = Pattern.compile("(?i)(?:([^=]+)=)?(\\d{1,9})(?::(\\d{1,9}))?(?:/(tcp|udp))?");

    @Option(
            names = "--requests",
            paramLabel = "NAME=QUANTITY",
            split = ",",
            description = "What to reserve on the node, such as cpu=500m,memory=256Mi.")
    private List<String> requests = new ArrayList<>();

    @Option(
            names = "--limits",
            paramLabel = "NAME=QUANTITY",
            split = ",",
            description = "The most that the guest may use, such as cpu=2,memory=1Gi.")
    private List<String> limits = new ArrayList<>();

    @Option(
            names = "--network",
            paramLabel = "NETWORK",
            completionCandidates = CompletionCandidates.Networks.class,
            description = "What the guest can reach: ${COMPLETION-CANDIDATES}.")
    private @Nullable Network network;

    @Option(names = "--no-network", description = "The same as --network none: only its loopback interface.")
    private boolean noNetwork;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "Adds a port to the Service that has the sandbox's name: 80, or in full"
                    + " NAME=PORT:TARGET/PROTOCOL. May be repeated.")
    private List<String> ports = new ArrayList<>();

    boolean actsAtStart() {
        return !requests.isEmpty() || !limits.isEmpty() || network != null || noNetwork;
    }

    public SandboxDraft applyTo(SandboxDraft source) {
        if (noNetwork && network != null) {
            throw new InvalidValueException("both --network and --no-network are set; keep one");
        }
        Network chosen = noNetwork ? Network.NONE : network;
        SandboxDraft draft = chosen == null ? source : source.withNetwork(chosen);
        for (var request : Assignments.parse("--requests", requests, "cpu=500m").entrySet()) {
            draft = draft.withRequest(request.getKey(), request.getValue());
        }
        for (var limit : Assignments.parse("--limits", limits, "memory=1Gi").entrySet()) {
            draft = draft.withLimit(limit.getKey(), limit.getValue());
        }
        for (String port : ports) {
            draft = draft.withPort(parsePort(port));
        }
        return draft;
    }

    private static Port parsePort(String text) {
        Matcher parts = PORT.matcher(text);
        if (!parts.matches()) {
            throw new InvalidValueException(
                    "--port",
                    text,
                    "is not [NAME=]PORT[:TARGET][/tcp or /udp]",
                    "write one such as 80 or dns=53:5353/udp");
        }
        String target = parts.group(3);
        return new Port(
                Integer.parseInt(parts.group(2)),
                parts.group(1),
                target == null ? null : Integer.valueOf(target),
                EnumUtils.getEnumIgnoreCase(Port.Protocol.class, parts.group(4)));
    }
}
