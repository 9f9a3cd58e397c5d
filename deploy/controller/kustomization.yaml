# Makes Applications wait for each other. Name your image in the kustomization that uses this; see docs/guides/controller.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
resources:
  - rbac.yaml
  - deployment.yaml
  - policy.yaml
