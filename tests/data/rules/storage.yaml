# Examples of src/rules/rows/storage.yaml. rows.yaml explains the keys.

- of: objectbucket.io/ObjectBucketClaim
  fields: {spec: {storageClassName: storage-class}}
  needs: [storage.k8s.io/StorageClass storage-class]
  provides: [Secret/x, ConfigMap/x]
- of: ceph.rook.io/CephBlockPool
  needs: [ceph.rook.io/CephCluster any]
- of: ceph.rook.io/CephObjectStore
  needs: [ceph.rook.io/CephCluster any]
  provides: [Service/rook-ceph-rgw-x]
- of: ceph.rook.io/CephObjectStoreUser
  fields: {spec: {store: store}}
  needs: [ceph.rook.io/CephObjectStore store]
  provides: [Secret/rook-ceph-object-user-store-x]
- of: ceph.rook.io/CephCluster
  fields: {spec: {dashboard: {enabled: true}}}
  provides: [Service/rook-ceph-mgr-dashboard]
- of: snapshot.storage.k8s.io/VolumeSnapshot
  fields:
    spec:
      source:
        persistentVolumeClaimName: persistent-volume-claim
        volumeSnapshotContentName: volume-snapshot-content
      volumeSnapshotClassName: volume-snapshot-class
  needs:
    - /PersistentVolumeClaim persistent-volume-claim
    - snapshot.storage.k8s.io/VolumeSnapshotClass volume-snapshot-class
    - snapshot.storage.k8s.io/VolumeSnapshotContent volume-snapshot-content
- of: minio.min.io/Tenant
  fields: {spec: {configuration: {name: configuration}, users: [{name: users}]}}
  needs: [/Secret configuration, /Secret users]
  provides: [Service/minio, Service/x-console, Service/x-hl]
- of: velero.io/BackupStorageLocation
  fields: {spec: {credential: {name: credential}}}
  needs: [/Secret credential]
- of: velero.io/Backup
  fields: {spec: {storageLocation: storage-location}}
  needs: [velero.io/BackupStorageLocation storage-location]
- of: velero.io/Schedule
  fields: {spec: {template: {storageLocation: storage-location}}}
  needs: [velero.io/BackupStorageLocation storage-location]
