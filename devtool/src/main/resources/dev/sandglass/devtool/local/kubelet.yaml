apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication:
  anonymous: {enabled: false}
  x509: {clientCAFile: /run/cluster/api.crt}
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
maxPods: 110
kubeAPIQPS: 500
kubeAPIBurst: 1000
eventRecordQPS: 0
healthzPort: 0
# Tests kill containers again and again, and the usual delay would grow to five minutes.
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 5s}
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volumeplugins
# Without CAP_SYS_RESOURCE the kubelet can neither lower its OOM score nor raise its hard limit on files.
oomScoreAdj: 0
maxOpenFiles: ${maxOpenFiles}
# No image can be pulled again, and how full the host's disk is says nothing about this node.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 200Mi}
