# The fields that the API server refuses to update, by kind.
#
#   default  the value that an absent field gets
#   filled   the cluster fills in an absent field, so setting it may change nothing
#   if       the field is fixed only if this other one was true

apps/DaemonSet: &selector
  - path: spec.selector
apps/Deployment: *selector
apps/ReplicaSet: *selector
apps/StatefulSet:
  - path: spec.selector
  - path: spec.volumeClaimTemplates
  - path: spec.serviceName
  - {path: spec.podManagementPolicy, default: OrderedReady}
batch/Job:
  - path: spec.template
  - {path: spec.selector, filled: true}
  - {path: spec.completionMode, default: NonIndexed}
ConfigMap:
  - {path: data, if: immutable}
  - {path: binaryData, if: immutable}
  - {path: immutable, if: immutable}
Secret:
  - {path: type, default: Opaque}
  - {path: data, if: immutable}
  - {path: stringData, if: immutable}
  - {path: immutable, if: immutable}
Service:
  - {path: spec.clusterIP, filled: true}
  - {path: spec.loadBalancerClass, filled: true}
PersistentVolumeClaim:
  - {path: spec.storageClassName, filled: true}
  - {path: spec.volumeName, filled: true}
  - {path: spec.volumeMode, default: Filesystem}
  - path: spec.accessModes
  - path: spec.selector
  - {path: spec.dataSource, filled: true}
  - {path: spec.dataSourceRef, filled: true}
PersistentVolume:
  - {path: spec.volumeMode, default: Filesystem}
  - {path: spec.nodeAffinity, filled: true}
  - path: spec.csi
  - path: spec.hostPath
  - path: spec.iscsi
  - path: spec.local
  - path: spec.nfs
apiextensions.k8s.io/CustomResourceDefinition:
  - path: spec.scope
  - path: spec.names.kind
networking.k8s.io/IngressClass:
  - path: spec.controller
node.k8s.io/RuntimeClass:
  - path: handler
rbac.authorization.k8s.io/ClusterRoleBinding: &role
  - path: roleRef.kind
  - path: roleRef.name
rbac.authorization.k8s.io/RoleBinding: *role
scheduling.k8s.io/PriorityClass:
  - path: value
  - {path: preemptionPolicy, default: PreemptLowerPriority}
storage.k8s.io/CSIDriver:
  - {path: spec.attachRequired, default: true}
  - {path: spec.volumeLifecycleModes, default: [Persistent]}
storage.k8s.io/StorageClass:
  - path: provisioner
  - path: parameters
  - {path: reclaimPolicy, default: Delete}
  - {path: volumeBindingMode, default: Immediate}
