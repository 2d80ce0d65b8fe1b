apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: /run/cluster/admin.conf}
mode: iptables
clusterCIDR: ${allPods}
oomScoreAdj: 0
# The size of the connection table belongs to the host.
conntrack: {maxPerCore: 0, min: 0}
