# OLM installs an operator, and with it the CRD that the Grafana needs. That CRD is in no manifest, and comes minutes
# after the Subscription is applied.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: grafana
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: grafana-operator
  annotations:
    argocd-dag/installs-crds: grafanas.grafana.integreatly.org
spec:
  name: grafana-operator
  channel: v5
  source: operatorhubio-catalog
  sourceNamespace: olm
---
apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata:
  name: main
spec: {}
