package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;

/** Whether the controller runs, and serves the user's namespace. */
record ControllerCheck(Installation installation, String namespace) {
    private static final String WATCHING = "--namespace=";

    Finding run(String check) {
        JsonNode deployment = installation.controller().orElse(null);
        if (deployment == null) {
            return Finding.fault(check, "its Deployment is missing; " + Doctor.INSTALL);
        }
        String kubectl = "kubectl -n " + deployment.at("/metadata/namespace").asText();
        String name = "deployment/" + deployment.at("/metadata/name").asText();
        int wanted = deployment.at("/spec/replicas").asInt(1);
        int ready = deployment.at("/status/readyReplicas").asInt();
        if (wanted == 0) {
            return Finding.fault(check, "it is scaled to 0; run " + kubectl + " scale " + name + " --replicas=1");
        }
        List<String> watched = deployment
                .at("/spec/template/spec/containers/0/args")
                .valueStream()
                .map(JsonNode::asText)
                .filter(argument -> argument.startsWith(WATCHING))
                .map(argument -> argument.substring(WATCHING.length()))
                .toList();
        if (!watched.isEmpty() && !watched.contains(namespace)) {
            return Finding.fault(
                    check,
                    "it serves only %s; choose one with -n, or add %s to the chart's watchNamespaces"
                            .formatted(String.join(", ", watched), namespace));
        }
        String count = ready + " of " + wanted + " ready";
        if (ready >= wanted) {
            return Finding.ok(check, count);
        }
        String message = count
                + Installation.ifAllowed(this::whyPending)
                        .orElse("; see " + kubectl + " get pods, and " + kubectl + " logs " + name);
        return ready == 0 ? Finding.fault(check, message) : Finding.note(check, message);
    }

    private Optional<String> whyPending() {
        return installation.pods("controller").stream()
                .flatMap(pod -> pod.at("/status/conditions").valueStream())
                .filter(condition -> condition.path("reason").asText().equals("Unschedulable"))
                .findFirst()
                .map(condition -> noNodeFits()
                        ? "; it is Pending, since it runs only on Linux on amd64; add such a node"
                        : "; it is Pending: " + condition.path("message").asText());
    }

    private boolean noNodeFits() {
        return Installation.ifAllowed(
                        () -> Optional.of(installation.nodes().stream().noneMatch(NodeSupport::fitsImage)))
                .orElse(false);
    }
}
