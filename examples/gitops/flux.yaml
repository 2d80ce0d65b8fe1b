# Installs Sandglass from your copy of this repository, and then the leap-day example.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sandglass
  namespace: flux-system
spec:
  interval: 10m
  url: https://git.example.com/sandglass.git
  ref:
    branch: main
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: sandglass
  namespace: flux-system
spec:
  interval: 10m
  releaseName: sandglass
  targetNamespace: sandglass-system
  install:
    createNamespace: true
  chart:
    spec:
      chart: helm/sandglass
      reconcileStrategy: Revision
      sourceRef:
        kind: GitRepository
        name: sandglass
  values:
    image:
      repository: REGISTRY/sandglass
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: leap-day
  namespace: flux-system
spec:
  interval: 10m
  # The first try may come before the CRDs.
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sandglass
  path: examples/gitops/leap-day
  targetNamespace: default
  prune: true
  wait: true
  timeout: 5m
