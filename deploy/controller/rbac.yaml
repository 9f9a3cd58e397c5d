apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-dag-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-dag-controller
rules:
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-dag-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: argocd-dag-controller
subjects:
  - kind: ServiceAccount
    name: argocd-dag-controller
