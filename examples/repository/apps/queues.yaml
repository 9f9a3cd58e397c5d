apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: queues
  annotations:
    argocd.argoproj.io/sync-wave: "0"
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    path: charts/queues
  destination:
    server: https://kubernetes.default.svc
    namespace: queues
  syncPolicy:
    automated: {}
    syncOptions: [CreateNamespace=true]
