# What release 0.1 rendered, with `-n shop`. Do not render it anew.
apiVersion: v1
kind: ConfigMap
metadata:
  name: waiter
  annotations:
    argocd-dag/wait-for: |
      Deployment/proxy
      Route/web
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: "v1"
kind: "ServiceAccount"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-deployments-proxy-88013232"
  namespace: "shop"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "Role"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-deployments-proxy-88013232"
  namespace: "shop"
rules:
  - apiGroups:
      - "apps"
    resourceNames:
      - "proxy"
    resources:
      - "deployments"
    verbs:
      - "get"
      - "list"
      - "watch"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "RoleBinding"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-deployments-proxy-88013232"
  namespace: "shop"
roleRef:
  apiGroup: "rbac.authorization.k8s.io"
  kind: "Role"
  name: "wait-deployments-proxy-88013232"
subjects:
  - kind: "ServiceAccount"
    name: "wait-deployments-proxy-88013232"
    namespace: "shop"
---
apiVersion: "batch/v1"
kind: "Job"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-deployments-proxy-88013232"
  namespace: "shop"
spec:
  activeDeadlineSeconds: 600
  backoffLimit: 6
  template:
    metadata:
      annotations:
        linkerd.io/inject: "disabled"
      labels:
        sidecar.istio.io/inject: "false"
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - "wait"
            - "deployments.apps/proxy"
            - "--for=condition=Available"
            - "--namespace=shop"
            - "--timeout=600s"
            - "-v=6"
          command:
            - "kubectl"
          env:
            - name: "HOME"
              value: "/tmp"
          image: "registry.k8s.io/kubectl:v1.34.3"
          name: "until-available"
          resources:
            limits:
              cpu: "500m"
              memory: "256Mi"
            requests:
              cpu: "10m"
              memory: "32Mi"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
            readOnlyRootFilesystem: true
          terminationMessagePolicy: "FallbackToLogsOnError"
          volumeMounts:
            - mountPath: "/tmp"
              name: "home"
      initContainers:
        - args:
            - "wait"
            - "deployments.apps/proxy"
            - "--for=create"
            - "--namespace=shop"
            - "--timeout=600s"
            - "-v=6"
          command:
            - "kubectl"
          env:
            - name: "HOME"
              value: "/tmp"
          image: "registry.k8s.io/kubectl:v1.34.3"
          name: "object-exists"
          resources:
            limits:
              cpu: "500m"
              memory: "256Mi"
            requests:
              cpu: "10m"
              memory: "32Mi"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
            readOnlyRootFilesystem: true
          terminationMessagePolicy: "FallbackToLogsOnError"
          volumeMounts:
            - mountPath: "/tmp"
              name: "home"
      restartPolicy: "Never"
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: "RuntimeDefault"
      serviceAccountName: "wait-deployments-proxy-88013232"
      volumes:
        - emptyDir:
          name: "home"
---
apiVersion: "v1"
kind: "ServiceAccount"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
  namespace: "shop"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "Role"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
  namespace: "shop"
rules:
  - apiGroups:
      - "route.openshift.io"
    resourceNames:
      - "web"
    resources:
      - "routes"
    verbs:
      - "get"
      - "list"
      - "watch"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "RoleBinding"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
  namespace: "shop"
roleRef:
  apiGroup: "rbac.authorization.k8s.io"
  kind: "Role"
  name: "wait-routes-web-4c622e0f"
subjects:
  - kind: "ServiceAccount"
    name: "wait-routes-web-4c622e0f"
    namespace: "shop"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "ClusterRole"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
rules:
  - apiGroups:
      - "apiextensions.k8s.io"
    resourceNames:
      - "routes.route.openshift.io"
    resources:
      - "customresourcedefinitions"
    verbs:
      - "get"
      - "list"
      - "watch"
---
apiVersion: "rbac.authorization.k8s.io/v1"
kind: "ClusterRoleBinding"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
roleRef:
  apiGroup: "rbac.authorization.k8s.io"
  kind: "ClusterRole"
  name: "wait-routes-web-4c622e0f"
subjects:
  - kind: "ServiceAccount"
    name: "wait-routes-web-4c622e0f"
    namespace: "shop"
---
apiVersion: "batch/v1"
kind: "Job"
metadata:
  annotations:
    argocd-dag/generated: "gate"
    argocd.argoproj.io/hook: "Sync"
    argocd.argoproj.io/hook-delete-policy: "BeforeHookCreation,HookSucceeded,HookFailed"
  name: "wait-routes-web-4c622e0f"
  namespace: "shop"
spec:
  activeDeadlineSeconds: 600
  backoffLimit: 6
  template:
    metadata:
      annotations:
        linkerd.io/inject: "disabled"
      labels:
        sidecar.istio.io/inject: "false"
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - "wait"
            - "routes.route.openshift.io/web"
            - "--for=create"
            - "--namespace=shop"
            - "--timeout=600s"
            - "-v=6"
          command:
            - "kubectl"
          env:
            - name: "HOME"
              value: "/tmp"
          image: "registry.k8s.io/kubectl:v1.34.3"
          name: "object-exists"
          resources:
            limits:
              cpu: "500m"
              memory: "256Mi"
            requests:
              cpu: "10m"
              memory: "32Mi"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
            readOnlyRootFilesystem: true
          terminationMessagePolicy: "FallbackToLogsOnError"
          volumeMounts:
            - mountPath: "/tmp"
              name: "home"
      initContainers:
        - args:
            - "wait"
            - "customresourcedefinitions.apiextensions.k8s.io/routes.route.openshift.io"
            - "--for=create"
            - "--timeout=600s"
            - "-v=6"
          command:
            - "kubectl"
          env:
            - name: "HOME"
              value: "/tmp"
          image: "registry.k8s.io/kubectl:v1.34.3"
          name: "type-exists"
          resources:
            limits:
              cpu: "500m"
              memory: "256Mi"
            requests:
              cpu: "10m"
              memory: "32Mi"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
            readOnlyRootFilesystem: true
          terminationMessagePolicy: "FallbackToLogsOnError"
          volumeMounts:
            - mountPath: "/tmp"
              name: "home"
        - args:
            - "wait"
            - "customresourcedefinitions.apiextensions.k8s.io/routes.route.openshift.io"
            - "--for=condition=Established"
            - "--timeout=600s"
            - "-v=6"
          command:
            - "kubectl"
          env:
            - name: "HOME"
              value: "/tmp"
          image: "registry.k8s.io/kubectl:v1.34.3"
          name: "type-established"
          resources:
            limits:
              cpu: "500m"
              memory: "256Mi"
            requests:
              cpu: "10m"
              memory: "32Mi"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
            readOnlyRootFilesystem: true
          terminationMessagePolicy: "FallbackToLogsOnError"
          volumeMounts:
            - mountPath: "/tmp"
              name: "home"
      restartPolicy: "Never"
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: "RuntimeDefault"
      serviceAccountName: "wait-routes-web-4c622e0f"
      volumes:
        - emptyDir:
          name: "home"
