apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: services
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: https://git.example.com/platform.git
        revision: HEAD
        directories:
          - path: services/*
  template:
    metadata:
      name: "{{.path.basename}}"
      annotations:
        argocd-dag/depends-on: gateway
    spec:
      project: default
      source:
        repoURL: https://git.example.com/platform.git
        path: "{{.path.path}}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{.path.basename}}"
      syncPolicy:
        automated: {}
        syncOptions: [CreateNamespace=true]
