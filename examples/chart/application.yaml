# Preview it with `argocd-dag render --application examples/chart/application.yaml`.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: https://git.example.com/platform.git
    path: examples/chart
    plugin:
      name: argocd-dag
      parameters:
        - {name: helm.valueFiles, array: [values-production.yaml]}
