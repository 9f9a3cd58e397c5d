apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-dag-controller
spec:
  # More do no harm, and need no leader.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-dag-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-dag-controller}
    spec:
      serviceAccountName: argocd-dag-controller
      containers:
        - name: controller
          image: argocd-dag
          args: [controller, "--listen=0.0.0.0:8080"]
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
