# The base, with a pool whose members start on a leap day.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - patch: |
      apiVersion: sandglass.dev/v1alpha1
      kind: SandboxPool
      metadata:
        name: testers
      spec:
        clock:
          start: "2028-02-29T09:00:00Z"
