package dev.sandglass.e2e.sandbox;

import dev.sandglass.e2e.harness.TestCluster;

/** A PersistentVolume in a folder of one node, with a storage class of its own. It stands in for a provisioner. */
public final class NodeVolume implements AutoCloseable {
    private final TestCluster cluster;
    private final String name;

    public NodeVolume(TestCluster cluster, String node, String name) {
        this.cluster = cluster;
        this.name = name;
        cluster.kubectl("apply", "--filename=-")
                .input("""
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: %1$s}
                spec:
                  storageClassName: %1$s
                  accessModes: [ReadWriteOnce]
                  capacity: {storage: 10Gi}
                  hostPath: {path: /var/lib/test-volumes/%1$s, type: DirectoryOrCreate}
                  nodeAffinity:
                    required:
                      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%2$s]}]}]
                """.formatted(name, node))
                .output();
    }

    public String storageClass() {
        return name;
    }

    @Override
    public void close() {
        cluster.kubectl("delete", "persistentvolume", name, "--wait=false").output();
    }
}
