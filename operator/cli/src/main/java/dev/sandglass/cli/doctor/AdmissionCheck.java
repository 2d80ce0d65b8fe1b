package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Whether the API server admits the agents' pods. A dry run tells, since the cluster's default level of Pod Security is
 * in no object.
 */
record AdmissionCheck(Cluster cluster, Installation installation, String releaseNamespace) {
    private static final String ENFORCE = "pod-security.kubernetes.io/enforce";

    /** What policies object to in an agent. */
    private static final String LIKE_AN_AGENT = """
            {"spec": {
              "hostPID": true,
              "containers": [{"name": "agent", "image": "sandglass", "securityContext": {"privileged": true}}],
              "volumes": [{"name": "run", "hostPath": {"path": "/run/sandglass"}}]}}
            """;

    /** Of an installation that has nothing to fear from admission, this says nothing. */
    List<Finding> run(String check) {
        if (installation.isAbsent()) {
            return List.of(beforeInstall(check));
        }
        return Installation.ifAllowed(installation::agents).flatMap(agents -> installed(check, agents)).stream()
                .toList();
    }

    Finding beforeInstall(String check) {
        boolean exists =
                installation.find("/api/v1/namespaces/" + releaseNamespace).isPresent();
        Optional<String> tried = exists ? Optional.of(releaseNamespace) : namespaceWithTheDefault();
        if (tried.isEmpty()) {
            return Finding.note(check, "not checked: create the namespace " + releaseNamespace + " first");
        }
        Optional<String> refusal =
                refusal(tried.get(), cluster.serialization().unmarshal(LIKE_AN_AGENT, JsonNode.class));
        if (refusal.isEmpty()) {
            return Finding.ok(check, "privileged pods such as the agents are admitted in " + releaseNamespace);
        }
        if (isPodSecurity(refusal.get())) {
            return Finding.fault(
                    check,
                    "Pod Security would refuse the agents; run "
                            + (exists ? "" : "kubectl create namespace " + releaseNamespace + " && ")
                            + label(releaseNamespace));
        }
        // The real agents have more fields, so another policy may think better of them.
        return Finding.note(check, "the agents may be refused, as a privileged pod is: " + refusal.get());
    }

    private Optional<Finding> installed(String check, JsonNode agents) {
        String namespace = agents.at("/metadata/namespace").asText();
        JsonNode template = agents.at("/spec/template");
        boolean lacking = agents.at("/status/currentNumberScheduled").asInt()
                < agents.at("/status/desiredNumberScheduled").asInt();
        if (lacking) {
            return refusal(namespace, template)
                    .map(said -> Finding.fault(
                            check,
                            isPodSecurity(said)
                                    ? "Pod Security refuses the agents; run " + label(namespace)
                                    : "the agents are refused: " + said));
        }
        // Another refusal, such as a quota's, may be only of the one pod too many.
        return Installation.ifAllowed(() -> refusal(namespace, template))
                .filter(AdmissionCheck::isPodSecurity)
                .map(said -> Finding.note(check, "Pod Security will refuse the next agent; run " + label(namespace)));
    }

    /** A new namespace fares like any without a level of its own. Kubernetes' own are often exempt. */
    private Optional<String> namespaceWithTheDefault() {
        return installation.list("/api/v1/namespaces").stream()
                .filter(found -> !found.at("/metadata/labels").has(ENFORCE)
                        && found.at("/metadata/deletionTimestamp").isMissingNode())
                .map(found -> found.at("/metadata/name").asText())
                .filter(name -> !name.startsWith("kube-"))
                .min(Comparator.comparing(name -> !name.equals("default")));
    }

    /** What the API server says against such a pod. Throws if the user may create no pods there at all. */
    private Optional<String> refusal(String namespace, JsonNode template) {
        ObjectNode pod =
                JsonNodeFactory.instance.objectNode().put("apiVersion", "v1").put("kind", "Pod");
        pod.setAll(template.<ObjectNode>deepCopy());
        pod.withObject("/metadata").put("generateName", "sandglass-agent-");
        try {
            cluster.post("/api/v1/namespaces/" + namespace + "/pods?dryRun=All", pod);
            return Optional.empty();
        } catch (SandglassException e) {
            if (e.getMessage().contains(" cannot create resource ") || ClientReason.UNREACHABLE.matches(e)) {
                throw e;
            }
            return Optional.of(e.getMessage());
        }
    }

    private static boolean isPodSecurity(String refusal) {
        return refusal.contains("violates PodSecurity");
    }

    private static String label(String namespace) {
        return "kubectl label namespace " + namespace + " " + ENFORCE + "=privileged --overwrite";
    }
}
