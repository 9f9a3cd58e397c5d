# The claim's class is in this app, so the workload that may create volumes is taken to serve it.
# run: -n app
# expect: PersistentVolumeClaim/data >= Deployment/driver
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: driver, annotations: {argocd-dag/depends-on: ConfigMap/first}}
spec: {template: {spec: {serviceAccountName: driver, containers: [{name: c, image: i}]}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: driver}
rules: [{apiGroups: [""], resources: [persistentvolumes], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: driver}
roleRef: {kind: ClusterRole, name: driver}
subjects: [{kind: ServiceAccount, namespace: app, name: driver}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: fast}
