package dev.sandglass.e2e.bench;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/** The four API writes of a change to a running Sandbox, made on a Sandbox and a pod that no controller acts on. */
final class DirectWrites {
    static final String POD = "plain";
    static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    private final Resource<Sandbox> sandbox;
    private final Resource<Pod> pod;

    DirectWrites(TestNamespace namespace, String node) {
        Guests.apply(namespace, "bare", "clock: {offset: -30d}, state: Stopped");
        namespace.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s}
                spec:
                  runtimeClassName: %s
                  nodeName: %s
                  terminationGracePeriodSeconds: 0
                  containers: [{name: main, image: "%s", stdin: true}]
                """.formatted(POD, Names.RUNTIME_CLASS, node, Images.PROGRAMS));
        namespace.awaitPod(POD);
        sandbox = loaded(namespace, Sandbox.class, "bare");
        pod = loaded(namespace, Pod.class, POD);
    }

    /** A patch through a bare name would read the resource first. */
    static <T extends HasMetadata> Resource<T> loaded(TestNamespace namespace, Class<T> type, String name) {
        return namespace
                .client()
                .resource(namespace.client().resources(type).withName(name).require());
    }

    /** The user's patch, the controller's request, the node's work, its report, and the status. */
    void around(Samples.Work onNode) throws Exception {
        String annotation = "{\"metadata\": {\"annotations\": {\"%s\": \"%d\"}}}";
        long fresh = System.nanoTime();
        sandbox.patch(MERGE, annotation.formatted("state", fresh));
        pod.patch(MERGE, annotation.formatted("request", fresh));
        onNode.run();
        pod.subresource("status").patch(MERGE, annotation.formatted("report", fresh));
        sandbox.subresource("status").patch(MERGE, "{\"status\": {\"clockSummary\": \"%d\"}}".formatted(fresh));
    }
}
