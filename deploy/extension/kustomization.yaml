# Adds the extension to Argo CD's UI. Name your image in the kustomization that uses this; see docs/guides/ui.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: server.yaml
    target: {kind: Deployment, name: argocd-server}
