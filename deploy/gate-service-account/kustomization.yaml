# A ServiceAccount for `gate-service-account: argocd-dag-gate`. Gates run in the app's namespace, so it must be there:
# set `namespace` in the kustomization that uses this. docs/guides/gates.md shows how to add more namespaces.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
