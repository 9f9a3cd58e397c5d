# Only the custom resource can bring about the Secret, so the gate must not hold it back.
# run: -n app
# expect: gate >= Database/db
# expect: Deployment/api > gate
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: example.test/v1
kind: Database
metadata: {name: db, annotations: {argocd-dag/depends-on: ConfigMap/first}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, annotations: {argocd-dag/wait-for: Secret/login}}
spec: {template: {spec: {containers: [{name: c, image: i, envFrom: [{secretRef: {name: login}}]}]}}}
