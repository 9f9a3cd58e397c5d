# Adds argocd-dag to an Argo CD install. Name your image in the kustomization that uses this; see docs/guides/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: argocd-cm.yaml
    target: {kind: ConfigMap, name: argocd-cm}
  - path: repo-server.yaml
    target: {kind: Deployment, name: argocd-repo-server}
