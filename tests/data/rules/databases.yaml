# Examples of src/rules/rows/databases.yaml. rows.yaml explains the keys.

- of: postgresql.cnpg.io/Cluster
  fields:
    spec:
      bootstrap:
        initdb: {secret: {name: secret}}
        recovery: {secret: {name: secret-2}, backup: {name: backup}}
      superuserSecret: {name: superuser}
      certificates:
        serverTLSSecret: server-tlssecret
        serverCASecret: server-casecret
        clientCASecret: client-casecret
      imageCatalogRef: {name: image-catalog, kind: ImageCatalog}
      plugins: [{parameters: {barmanObjectName: barman-object}}]
      storage: {storageClass: storage-class}
      walStorage: {storageClass: storage-class-2}
  needs:
    - /Secret secret
    - /Secret secret-2
    - /Secret superuser
    - /Secret server-tlssecret
    - /Secret server-casecret
    - /Secret client-casecret
    - postgresql.cnpg.io/Backup backup
    - postgresql.cnpg.io/ImageCatalog image-catalog
    - barmancloud.cnpg.io/ObjectStore barman-object
    - storage.k8s.io/StorageClass storage-class
    - storage.k8s.io/StorageClass storage-class-2
  provides: [Service/x-rw, Service/x-ro, Service/x-r]
- of: postgresql.cnpg.io/Cluster
  fields: {spec: {enableSuperuserAccess: true}}
  provides: [Service/x-rw, Service/x-ro, Service/x-r, Secret/x-app, Secret/x-superuser, Secret/x-ca]
- of: postgresql.cnpg.io/Backup
  fields: {spec: {cluster: {name: cluster}}}
  needs: [postgresql.cnpg.io/Cluster cluster]
- of: postgresql.cnpg.io/Pooler
  provides: [Service/x]
- of: acid.zalan.do/postgresql
  fields: {spec: {volume: {storageClass: storage-class}}}
  needs: [storage.k8s.io/StorageClass storage-class]
  provides: [Service/x, Service/x-repl, Secret/postgres.x.credentials.postgresql.acid.zalan.do]
- of: postgres-operator.crunchydata.com/PostgresCluster
  fields: {spec: {users: [{name: users}]}}
  provides: [Service/x-primary, Service/x-replicas, Secret/x-pguser-users]
- of: k8s.mariadb.com/MariaDB
  fields:
    spec:
      rootPasswordSecretKeyRef: {name: root-password}
      passwordSecretKeyRef: {generate: true, name: password}
      connection: {secretName: secret}
  needs: [/Secret root-password]
  provides: [Service/x, Secret/password, Secret/secret]
- of: k8s.mariadb.com/MariaDB
  fields: {spec: {rootPasswordSecretKeyRef: {generate: true, name: root-password}}}
  provides: [Service/x, Secret/root-password]
- of: k8s.mariadb.com/Backup
  fields: {spec: {mariaDbRef: {name: maria-db, namespace: other}}}
  needs: [k8s.mariadb.com/MariaDB other/maria-db]
- of: k8s.mariadb.com/Grant
  fields: {spec: {username: username}}
  needs: [k8s.mariadb.com/User username]
- of: k8s.mariadb.com/SqlJob
  fields: {spec: {database: database, dependsOn: [{name: depends-on}]}}
  needs: [k8s.mariadb.com/Database database, k8s.mariadb.com/SqlJob depends-on]
- of: k8s.mariadb.com/User
  fields: {spec: {passwordSecretKeyRef: {name: password}}}
  needs: [/Secret password]
- of: k8s.mariadb.com/Connection
  fields: {spec: {secretName: secret}}
  provides: [Secret/secret]
- of: pxc.percona.com/PerconaXtraDBCluster
  fields: {spec: {secretsName: secrets}}
  needs: [/Secret secrets]
- of: psmdb.percona.com/PerconaServerMongoDB
  fields: {spec: {secrets: {users: users}}}
  needs: [/Secret users]
- of: mongodbcommunity.mongodb.com/MongoDBCommunity
  fields: {spec: {users: [{connectionStringSecretName: connection-string}]}}
  provides: [Service/x-svc, Secret/connection-string]
- of: mongodbcommunity.mongodb.com/MongoDBCommunity
  fields: {spec: {users: [{db: db, name: users}]}}
  provides: [Service/x-svc, Secret/x-db-users]
- of: dragonflydb.io/Dragonfly
  provides: [Service/x]
- of: clickhouse.altinity.com/ClickHouseInstallation
  provides: [Service/clickhouse-x]
- of: db.atlasgo.io/AtlasMigration
  fields: {spec: {urlFrom: {secretKeyRef: {name: url-from}}}}
  needs: [/Secret url-from]
