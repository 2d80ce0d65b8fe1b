package dev.sandglass.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Doctor's checks. What the user has no right to read is a note, and no fault. */
record DoctorChecks(Cluster cluster) {
    private static final int OLDEST_MINOR_VERSION = 30;
    private static final String COMPONENT =
            "?labelSelector=app.kubernetes.io/name%3Dsandglass,app.kubernetes.io/component%3D";
    private static final String WATCHING = "--namespace=";
    private static final String INSTALL = "install or upgrade the Helm chart of Sandglass";

    /** Throws if the cluster does not answer at all. */
    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(List.of(version(cluster.read("/version"))));
        findings.addAll(checking("CRDs", check -> List.of(crds(check))));
        findings.addAll(checking("RuntimeClass", check -> List.of(runtimeClass(check))));
        findings.addAll(checking("controller", check -> List.of(controller(check))));
        findings.addAll(checking("nodes", this::nodes));
        findings.addAll(checking("rights", check -> List.of(rights(check))));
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

    private Finding version(JsonNode version) {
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
        List<String> served = find("/apis/" + Kind.API_VERSION)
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
        Optional<String> handler = find("/apis/node.k8s.io/v1/runtimeclasses/" + name)
                .map(found -> found.path("handler").asText());
        if (handler.isEmpty()) {
            return Finding.fault(check, name + " is missing; " + INSTALL);
        }
        return handler.get().equals(Names.RUNTIME_HANDLER)
                ? Finding.ok(check, name)
                : Finding.fault(check, name + " has the handler " + handler.get() + "; delete it, then " + INSTALL);
    }

    private Finding controller(String check) {
        JsonNode deployment = cluster.read("/apis/apps/v1/deployments" + COMPONENT + "controller")
                .at("/items/0");
        if (deployment.isMissingNode()) {
            return Finding.fault(check, "its Deployment is missing; " + INSTALL);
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
        if (!watched.isEmpty() && !watched.contains(cluster.namespace())) {
            return Finding.fault(
                    check,
                    "it serves only %s; choose one with -n, or add %s to the chart's watchNamespaces"
                            .formatted(String.join(", ", watched), cluster.namespace()));
        }
        String count = ready + " of " + wanted + " ready";
        String wayOut = "; see " + kubectl + " get pods, and " + kubectl + " logs " + name;
        if (ready >= wanted) {
            return Finding.ok(check, count);
        }
        return ready == 0 ? Finding.fault(check, count + wayOut) : Finding.note(check, count + wayOut);
    }

    private List<Finding> nodes(String check) {
        JsonNode nodes = cluster.read("/api/v1/nodes").path("items");
        Map<String, JsonNode> agents = new HashMap<>();
        cluster.read("/api/v1/pods" + COMPONENT + "agent")
                .path("items")
                .forEach(pod -> agents.merge(
                        pod.at("/spec/nodeName").asText(), pod, (first, second) -> isReady(first) ? first : second));
        List<Finding> findings = new ArrayList<>();
        nodes.forEach(node ->
                findings.add(node(node, agents.get(node.at("/metadata/name").asText()))));
        if (findings.stream().noneMatch(finding -> finding.status() == Finding.Status.OK)) {
            findings.add(Finding.fault(
                    check,
                    "no node can start a sandbox; "
                            + (agents.isEmpty()
                                    ? INSTALL + ", and check its agent.nodeSelector and agent.tolerations"
                                    : "mend one of those above")));
        }
        return findings;
    }

    private static Finding node(JsonNode node, @Nullable JsonNode agent) {
        String name = node.at("/metadata/name").asText();
        String check = "node/" + name;
        boolean labelled = node.at("/metadata/labels")
                .path(Names.NODE_READY_LABEL)
                .asText()
                .equals("true");
        if (agent == null) {
            return labelled
                    ? Finding.fault(
                            check,
                            "it is sent sandboxes, but has no agent to start them; bring the agent back, or run"
                                    + " kubectl label node " + name + " " + Names.NODE_READY_LABEL + "-")
                    : Finding.note(check, "it has no agent, and gets no sandboxes");
        }
        if (!isReady(node)) {
            return Finding.fault(check, "it is not Ready; see kubectl describe node " + name);
        }
        String logs = "; see kubectl -n %s logs %s"
                .formatted(
                        agent.at("/metadata/namespace").asText(),
                        agent.at("/metadata/name").asText());
        String json = node.at("/metadata/annotations")
                .path(Names.SELF_TEST_ANNOTATION)
                .asText();
        SelfTestReport report = SelfTestReport.fromAnnotations(Map.of(Names.SELF_TEST_ANNOTATION, json))
                .orElse(null);
        if (report == null) {
            return Finding.fault(check, "its agent has reported no self-test yet" + logs);
        }
        if (!report.passed()) {
            return Finding.fault(check, "its self-test has failed: " + report.message() + logs);
        }
        if (!labelled || !isReady(agent)) {
            return Finding.fault(check, "its agent is not ready" + logs);
        }
        return node.at("/spec/unschedulable").asBoolean()
                ? Finding.note(check, "it is cordoned, and gets no sandboxes until kubectl uncordon " + name)
                : Finding.ok(check, "its self-test has passed, on gVisor " + report.engineVersion());
    }

    private Finding rights(String check) {
        List<String> lacking = new ArrayList<>();
        for (Kind kind : List.of(Kind.SANDBOX, Kind.SNAPSHOT)) {
            for (String verb : List.of("create", "get", "list", "watch", "patch", "delete")) {
                if (!may(verb, Kind.GROUP, kind.plural(), "")) {
                    lacking.add(verb + " " + kind.plural());
                }
            }
        }
        if (!may("get", "", "pods", "")) {
            lacking.add("get pods");
        }
        for (String verb : List.of("get", "create")) {
            if (!may(verb, "", "pods", "exec")) {
                lacking.add(verb + " pods/exec");
            }
        }
        String where = " in the namespace " + cluster.namespace();
        return lacking.isEmpty()
                ? Finding.ok(check, "you can use sandboxes" + where)
                : Finding.note(
                        check,
                        "you cannot " + String.join(", ", lacking) + where + "; ask the cluster's administrator");
    }

    private boolean may(String verb, String group, String resource, String subresource) {
        ObjectNode review = JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", "authorization.k8s.io/v1")
                .put("kind", "SelfSubjectAccessReview");
        review.putObject("spec")
                .putObject("resourceAttributes")
                .put("namespace", cluster.namespace())
                .put("verb", verb)
                .put("group", group)
                .put("resource", resource)
                .put("subresource", subresource);
        return cluster.post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review)
                .at("/status/allowed")
                .asBoolean();
    }

    private Optional<JsonNode> find(String path) {
        try {
            return Optional.of(cluster.read(path));
        } catch (SandglassException e) {
            if (ClientReason.NOT_FOUND.matches(e) || ClientReason.NOT_INSTALLED.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static boolean isReady(JsonNode podOrNode) {
        return Resource.holds(podOrNode, "Ready");
    }
}
