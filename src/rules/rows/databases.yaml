- of: postgresql.cnpg.io/Cluster
  needs:
    - kind: Secret
      name:
        - "{spec.bootstrap.initdb.secret.name}"
        - "{spec.bootstrap.recovery.secret.name}"
        - "{spec.superuserSecret.name}"
        - "{spec.certificates.serverTLSSecret}"
        - "{spec.certificates.serverCASecret}"
        - "{spec.certificates.clientCASecret}"
      healthy: true
    - {kind: postgresql.cnpg.io/Backup, name: "{spec.bootstrap.recovery.backup.name}"}
    - {kind: "*", kind-from: "{spec.imageCatalogRef.kind}", name: "{spec.imageCatalogRef.name}"}
    - {kind: barmancloud.cnpg.io/ObjectStore, name: "{spec.plugins.parameters.barmanObjectName}"}
    - {kind: StorageClass, name: ["{spec.storage.storageClass}", "{spec.walStorage.storageClass}"]}
  provides:
    - {kind: Service, name: ["{metadata.name}-rw", "{metadata.name}-ro", "{metadata.name}-r"]}
    - kind: Secret
      name: "{metadata.name}-app"
      unless: [spec.bootstrap.initdb.secret, spec.bootstrap.recovery.secret]
    - kind: Secret
      name: "{metadata.name}-superuser"
      when: spec.enableSuperuserAccess=true
      unless: spec.superuserSecret
    - {kind: Secret, name: "{metadata.name}-ca", unless: spec.certificates.serverCASecret}
- of:
    - postgresql.cnpg.io/Backup
    - postgresql.cnpg.io/Database
    - postgresql.cnpg.io/Pooler
    - postgresql.cnpg.io/ScheduledBackup
  needs: {kind: postgresql.cnpg.io/Cluster, name: "{spec.cluster.name}", healthy: true}
- of: postgresql.cnpg.io/Pooler
  provides: {kind: Service, name: "{metadata.name}"}

- of: acid.zalan.do/postgresql
  needs: {kind: StorageClass, name: "{spec.volume.storageClass}"}
  provides:
    - {kind: Service, name: ["{metadata.name}", "{metadata.name}-repl"]}
    - {kind: Secret, name: "postgres.{metadata.name}.credentials.postgresql.acid.zalan.do"}
- of: postgres-operator.crunchydata.com/PostgresCluster
  provides:
    - {kind: Service, name: ["{metadata.name}-primary", "{metadata.name}-replicas"]}
    - {kind: Secret, name: "{metadata.name}-pguser-{spec.users.name|metadata.name}"}

- of: k8s.mariadb.com/MariaDB
  needs:
    - kind: Secret
      name: "{spec.rootPasswordSecretKeyRef.name}"
      unless: spec.rootPasswordSecretKeyRef.generate=true
      healthy: true
  provides:
    - {kind: Service, name: "{metadata.name}"}
    - kind: Secret
      name: "{spec.rootPasswordSecretKeyRef.name}"
      when: spec.rootPasswordSecretKeyRef.generate=true
    - kind: Secret
      name: "{spec.passwordSecretKeyRef.name}"
      when: spec.passwordSecretKeyRef.generate=true
    - {kind: Secret, name: "{spec.connection.secretName}"}
- of:
    - k8s.mariadb.com/Backup
    - k8s.mariadb.com/Connection
    - k8s.mariadb.com/Database
    - k8s.mariadb.com/Grant
    - k8s.mariadb.com/SqlJob
    - k8s.mariadb.com/User
  needs:
    kind: k8s.mariadb.com/MariaDB
    name: "{spec.mariaDbRef.name}"
    namespace: "{spec.mariaDbRef.namespace}"
    healthy: true
- of: [k8s.mariadb.com/Grant, k8s.mariadb.com/SqlJob]
  needs: {kind: k8s.mariadb.com/User, name: "{spec.username}", healthy: true}
- of: k8s.mariadb.com/SqlJob
  needs:
    - {kind: k8s.mariadb.com/Database, name: "{spec.database}", healthy: true}
    - {kind: k8s.mariadb.com/SqlJob, name: "{spec.dependsOn.name}", healthy: true}
- of: k8s.mariadb.com/User
  needs: {kind: Secret, name: "{spec.passwordSecretKeyRef.name}", healthy: true}
- of: k8s.mariadb.com/Connection
  provides: {kind: Secret, name: "{spec.secretName|metadata.name}"}

# These operators make up passwords if the Secret is missing, and are healthy with them.
- of: pxc.percona.com/PerconaXtraDBCluster
  needs: {kind: Secret, name: "{spec.secretsName}", healthy: true, if-broken: harmless}
- of: psmdb.percona.com/PerconaServerMongoDB
  needs: {kind: Secret, name: "{spec.secrets.users}", healthy: true, if-broken: harmless}
- of: mongodbcommunity.mongodb.com/MongoDBCommunity
  provides:
    - {kind: Service, name: "{metadata.name}-svc"}
    - {kind: Secret, name: "{spec.users.connectionStringSecretName}"}
    - kind: Secret
      name: "{metadata.name}-{spec.users.db}-{spec.users.name}"
      unless: spec.users.connectionStringSecretName
- of: dragonflydb.io/Dragonfly
  provides: {kind: Service, name: "{metadata.name}"}
- of: clickhouse.altinity.com/ClickHouseInstallation
  provides: {kind: Service, name: "clickhouse-{metadata.name}"}

- of: [db.atlasgo.io/AtlasMigration, db.atlasgo.io/AtlasSchema]
  needs: {kind: Secret, name: "{spec.urlFrom.secretKeyRef.name}", healthy: true}
