- of: objectbucket.io/ObjectBucketClaim
  needs: {kind: StorageClass, name: "{spec.storageClassName}"}
  provides:
    - {kind: Secret, name: "{metadata.name}"}
    - {kind: ConfigMap, name: "{metadata.name}"}

# Rook has one cluster in a namespace, and nothing names it.
- of: [ceph.rook.io/CephBlockPool, ceph.rook.io/CephFilesystem, ceph.rook.io/CephObjectStore]
  needs: {kind: ceph.rook.io/CephCluster, name: "*"}
- of: ceph.rook.io/CephObjectStore
  provides: {kind: Service, name: "rook-ceph-rgw-{metadata.name}"}
- of: ceph.rook.io/CephObjectStoreUser
  needs: {kind: ceph.rook.io/CephObjectStore, name: "{spec.store}", healthy: true}
  provides: {kind: Secret, name: "rook-ceph-object-user-{spec.store}-{metadata.name}"}
- of: ceph.rook.io/CephCluster
  provides: {kind: Service, name: rook-ceph-mgr-dashboard, when: spec.dashboard.enabled=true}

- of: snapshot.storage.k8s.io/VolumeSnapshot
  needs:
    - {kind: PersistentVolumeClaim, name: "{spec.source.persistentVolumeClaimName}"}
    - {kind: snapshot.storage.k8s.io/VolumeSnapshotClass, name: "{spec.volumeSnapshotClassName}"}
    - kind: snapshot.storage.k8s.io/VolumeSnapshotContent
      name: "{spec.source.volumeSnapshotContentName}"
      mutual: true

- of: minio.min.io/Tenant
  needs: {kind: Secret, name: ["{spec.configuration.name}", "{spec.users.name}"], healthy: true}
  provides: {kind: Service, name: [minio, "{metadata.name}-console", "{metadata.name}-hl"]}

- of: velero.io/BackupStorageLocation
  needs: {kind: Secret, name: "{spec.credential.name}"}
- of: velero.io/Backup
  needs: {kind: velero.io/BackupStorageLocation, name: "{spec.storageLocation}"}
- of: velero.io/Schedule
  needs: {kind: velero.io/BackupStorageLocation, name: "{spec.template.storageLocation}"}
