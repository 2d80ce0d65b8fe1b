# A billing system whose manifests know nothing of Sandglass, on one clock. See docs/guides/whole-system.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - clock.yaml
  - system.yaml
components:
  - ../follow-clock
