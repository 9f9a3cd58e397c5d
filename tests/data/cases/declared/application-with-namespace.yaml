# `NAMESPACE/NAME` names an Application, as `argocd app list` prints it.
# expect: Application/api > Application/db
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: db
  namespace: argocd
spec:
  project: default
  source: {repoURL: https://example.test/platform.git, path: db}
  destination: {name: in-cluster, namespace: db}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: api
  namespace: argocd
  annotations:
    argocd-dag/depends-on: argocd/db
spec:
  project: default
  source: {repoURL: https://example.test/platform.git, path: api}
  destination: {name: in-cluster, namespace: api}
