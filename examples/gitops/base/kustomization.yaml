# A prepared sandbox, its snapshot, a pool that restores it, and one lease. They converge in any order.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - source.yaml
  - snapshot.yaml
  - pool.yaml
  - lease.yaml
