apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-dag-controller
  # In an app with other things, the controller comes up first and is deleted last.
  annotations: {argocd.argoproj.io/sync-wave: "-1000"}
spec:
  # `replicas` is left out so that self-heal doesn't undo scaling. Replicas need no leader.
  strategy:
    # Two releases that word a condition differently would overwrite each other's.
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-dag-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-dag-controller}
    spec:
      serviceAccountName: argocd-dag-controller
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: argocd-dag-controller}
      containers:
        - name: controller
          image: argocd-dag
          args: [controller, "--listen=[::]:8080"]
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
            # OpenShift picks the user. Elsewhere it is the image's.
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
