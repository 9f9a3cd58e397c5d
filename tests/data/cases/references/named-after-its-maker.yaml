# Nothing in the app is that Secret, and its name starts with that of a custom resource.
# expect: Deployment/api >= Broker/main
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: main, annotations: {argocd-dag/depends-on: ConfigMap/first}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers: [{name: api, image: api, envFrom: [{secretRef: {name: main-credentials}}]}]
