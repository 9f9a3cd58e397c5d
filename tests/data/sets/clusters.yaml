apiVersion: v1
kind: Secret
metadata:
  name: dev
  labels: {argocd.argoproj.io/secret-type: cluster, env: dev, enable_db: "true"}
  annotations: {repo: "https://example.test/platform.git", team: blue}
stringData: {name: Dev_1, server: "https://dev.example.test", config: "{}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod
  labels: {argocd.argoproj.io/secret-type: cluster, env: prod, enable_db: "true", version: "1.31"}
data:
  name: cHJvZA==
  server: aHR0cHM6Ly9wcm9kLmV4YW1wbGUudGVzdA==
  project: ZGVmYXVsdA==
  config: e30=
---
apiVersion: v1
kind: Secret
metadata:
  name: no-cluster
  labels: {argocd.argoproj.io/secret-type: repo-creds, env: dev}
stringData: {name: no-cluster, url: "https://other.example.test"}
