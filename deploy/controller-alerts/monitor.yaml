apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: argocd-dag-controller
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-dag-controller}
  podMetricsEndpoints:
    # The label `namespace` is to stay the Application's, and not become the pod's.
    - {port: metrics, honorLabels: true}
