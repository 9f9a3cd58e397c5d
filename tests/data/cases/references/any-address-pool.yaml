# The Service names no pool, but is Progressing until there is one.
# expect: Service/web >= IPAddressPool/lan
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: metallb.io/v1beta1
kind: IPAddressPool
metadata: {name: lan, annotations: {argocd-dag/depends-on: ConfigMap/first}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer}
