apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication:
  anonymous: {enabled: false}
  x509: {clientCAFile: /etc/kubernetes/api.crt}
cgroupDriver: systemd
resolvConf: ""
# No image can be pulled again.
imageGCHighThresholdPercent: 100
