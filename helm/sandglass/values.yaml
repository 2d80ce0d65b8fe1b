# One image holds the controller and the node agent.
image:
  repository: sandglass
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The namespaces whose resources the controller serves, and in which alone it has rights.
# Empty means all.
watchNamespaces: []

# Put the pods of a namespace with the label sandglass.dev/clock on that clock. It needs MutatingAdmissionPolicy.
namespaceClocks: true

# json or text.
logFormat: json

rbac:
  # Add Sandglass's resources to the cluster's roles view, edit and admin.
  aggregate: true

monitoring:
  # The first two need the Prometheus Operator's CRDs. The labels are those by which your Prometheus or Grafana selects.
  # The alerts need the ServiceMonitor.
  serviceMonitor: {enabled: false, labels: {}}
  alerts: {enabled: false, labels: {}}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

crds:
  # Install and upgrade the CRDs with the release. An uninstall always leaves them, and so your resources, in place.
  install: true

controller:
  # One replica leads and the others stand by.
  replicas: 1
  logLevel: info
  # The heap may grow to 60% of the memory limit.
  resources:
    requests: {cpu: 50m, memory: 160Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}

agent:
  # gVisor's platform: systrap or ptrace.
  platform: systrap
  # How far a pod may pass its memory limit while the node kills its largest process. With 0, the whole sandbox dies.
  memoryLoan: 1Gi
  # The runsc to build on: auto (the node's, else the image's), image, or a path on the node.
  runsc: auto
  # containerd's configuration file on the node. Empty means that the agent finds it.
  containerdConfig: ""
  # The node's folder for programs, engines and snapshots. It must allow programs to run, and end in /sandglass.
  # On Container-Optimized OS, use /home/kubernetes/bin/sandglass.
  dataDir: /var/lib/sandglass
  # Have each agent undo its changes to its node. See docs/nodes.md.
  uninstall: false
  logLevel: info
  resources:
    requests: {cpu: 10m, memory: 128Mi}
  # The agent changes containerd's configuration on every Linux node that these two admit.
  nodeSelector: {}
  tolerations:
    - operator: Exists
  priorityClassName: system-node-critical
  podAnnotations: {}

snapshots:
  maxSize: 8Gi
  # Without a bucket, this holds on each node by itself.
  maxSizePerNamespace: 32Gi
  # The free space that snapshots leave on a node's disk. Set it above the kubelet's eviction threshold.
  diskReserve: 2Gi
  # With an S3-compatible bucket, any node restores a snapshot. Without one, only the node that captured it.
  bucket:
    name: ""
    endpoint: ""
    region: us-east-1
    prefix: sandglass
    # Name the bucket in a URL's path, not in its host.
    pathStyle: true
    # Which of the bucket's engines a node runs, as root, for a memory snapshot whose engine it cannot rebuild: trusted
    # (those below, and those of Sandglass's earlier images), false (none), or true (any, so one node can take the others).
    fetchEngines: trusted
    # Digests, as in a snapshot's status.engine.digest.
    trustedEngines: []
    # A Secret in the release's namespace, with the keys AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, for a key that
    # expires, AWS_SESSION_TOKEN.
    credentialsSecret: ""
    # Instead of a key: a role that the agents assume with a token of their ServiceAccount, as on EKS.
    webIdentity:
      roleArn: ""
      stsEndpoint: ""
      audience: sts.amazonaws.com
    # A ConfigMap in the release's namespace, with a private certificate authority under the key ca.crt.
    caConfigMap: ""
    # An HTTP proxy for the bucket and the token service, and a Secret with its username and password if it asks for them.
    proxy:
      url: ""
      credentialsSecret: ""

runtimeClass:
  # What gVisor itself needs. It is added to each pod's requests, and to its limits if it has any. null leaves it out.
  overhead: {memory: 48Mi}
  # Labels of your own by which sandboxes choose their nodes, for a pool that scales from zero. See docs/autoscaling.md.
  # Empty means the label that the agent sets.
  nodeSelector: {}
  # Added to every sandbox's pod, for nodes that are tainted to hold sandboxes only.
  tolerations: []
