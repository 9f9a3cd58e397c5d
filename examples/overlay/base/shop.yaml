# The references use the base's names. They still hold under an overlay's prefix and namespace.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd-dag/depends-on: ConfigMap/env
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - {name: migrate, image: "nginx:1.29", command: ["true"], envFrom: [configMapRef: {name: env}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    argocd-dag/depends-on: Job/migrate
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - {name: api, image: "nginx:1.29"}
