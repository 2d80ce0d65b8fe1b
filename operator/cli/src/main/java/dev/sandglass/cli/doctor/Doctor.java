package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the checks. What the user has no right to read is a note, and no fault. */
public final class Doctor {
    static final String INSTALL = "install or upgrade the Helm chart of Sandglass";

    private static final int OLDEST_MINOR_VERSION = 30;

    private final Cluster cluster;
    private final Installation installation;
    private final AdmissionCheck admission;
    private final NodesCheck nodes;

    public Doctor(Cluster cluster, String releaseNamespace, Instant now) {
        this.cluster = cluster;
        installation = new Installation(cluster);
        admission = new AdmissionCheck(cluster, installation, releaseNamespace);
        nodes = new NodesCheck(installation, now);
    }

    /** Throws if the cluster does not answer at all. */
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(List.of(version()));
        findings.addAll(checking("CRDs", check -> List.of(crds(check))));
        findings.addAll(checking("RuntimeClass", check -> List.of(runtimeClass(check))));
        findings.addAll(checking(
                "controller", check -> List.of(new ControllerCheck(installation, cluster.namespace()).run(check))));
        findings.addAll(checking("admission", admission::run));
        findings.addAll(checking("nodes", nodes::run));
        findings.addAll(checking("rights", check -> List.of(new RightsCheck(cluster).run(check))));
        return findings;
    }

    /** Only what stands in the way of an install. */
    public List<Finding> beforeInstall() {
        List<Finding> findings = new ArrayList<>(List.of(version()));
        findings.addAll(checking("admission", check -> List.of(admission.beforeInstall(check))));
        findings.addAll(checking("nodes", nodes::beforeInstall));
        return findings;
    }

    private static List<Finding> checking(String check, Function<String, List<Finding>> examination) {
        try {
            return examination.apply(check);
        } catch (SandglassException e) {
            if (ClientReason.FORBIDDEN.matches(e)) {
                return List.of(Finding.note(check, "not checked: " + e.getMessage()));
            }
            return List.of(Finding.fault(check, e.getMessage()));
        }
    }

    private Finding version() {
        JsonNode version = cluster.read("/version");
        String found = "Kubernetes " + version.path("gitVersion").asText() + " at " + cluster.server();
        // Some providers write the minor version as "30+".
        String minor = version.path("minor").asText().replaceAll("\\D", "");
        return minor.isEmpty() || Integer.parseInt(minor) >= OLDEST_MINOR_VERSION
                ? Finding.ok("cluster", found)
                : Finding.fault(
                        "cluster", found + " is too old; upgrade it to 1." + OLDEST_MINOR_VERSION + " or later");
    }

    /** Asks the API's own index, which anyone may read. */
    private Finding crds(String check) {
        List<String> served = installation
                .find("/apis/" + Kind.API_VERSION)
                .map(index -> index.findValuesAsText("name"))
                .orElse(List.of());
        List<String> missing = Stream.of(Kind.values())
                .filter(kind -> !served.contains(kind.plural()))
                .map(Kind::apiName)
                .toList();
        return missing.isEmpty()
                ? Finding.ok(check, Kind.API_VERSION + " is served")
                : Finding.fault(
                        check, "missing: " + String.join(", ", missing) + "; " + INSTALL + ", with crds.install=true");
    }

    private Finding runtimeClass(String check) {
        String name = Names.RUNTIME_CLASS;
        Optional<String> handler =
                installation.runtimeClass().map(found -> found.path("handler").asText());
        if (handler.isEmpty()) {
            return Finding.fault(check, name + " is missing; " + INSTALL);
        }
        return handler.get().equals(Names.RUNTIME_HANDLER)
                ? Finding.ok(check, name)
                : Finding.fault(check, name + " has the handler " + handler.get() + "; delete it, then " + INSTALL);
    }
}
