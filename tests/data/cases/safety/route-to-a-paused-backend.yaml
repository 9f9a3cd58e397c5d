# The Ingress is healthy without its backend, and the Job's wave would wait for ever for that.
# expect: Job/announce > Ingress/web
# expect: Deployment/web >= Job/announce
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  paused: true
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: announce, annotations: {argocd-dag/depends-on: Ingress/web}}
spec: {template: {spec: {containers: [{name: main, image: main}]}}}
