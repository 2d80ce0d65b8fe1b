package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import java.util.ArrayList;
import java.util.List;

/** Whether the user may do what the other verbs need. */
record RightsCheck(Cluster cluster) {
    Finding run(String check) {
        List<String> lacking = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (String verb : List.of("create", "get", "list", "watch", "patch", "delete")) {
                if (!may(verb, Kind.GROUP, kind.plural(), "")) {
                    lacking.add(verb + " " + kind.plural());
                }
            }
        }
        if (!may("get", "", "pods", "")) {
            lacking.add("get pods");
        }
        if (!may("get", "", "pods", "log")) {
            lacking.add("get pods/log");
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
}
