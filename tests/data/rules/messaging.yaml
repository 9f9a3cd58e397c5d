# Examples of src/rules/rows/messaging.yaml. rows.yaml explains the keys.

- of: kafka.strimzi.io/Kafka
  needs: [kafka.strimzi.io/KafkaNodePool any]
  provides: [Service/x-kafka-bootstrap, Service/x-kafka-brokers, Secret/x-cluster-ca-cert]
- of: kafka.strimzi.io/KafkaTopic
  fields: {metadata: {labels: {strimzi.io/cluster: cluster}}}
  needs: [kafka.strimzi.io/Kafka cluster]
- of: kafka.strimzi.io/KafkaUser
  fields:
    spec: {authentication: {password: {valueFrom: {secretKeyRef: {name: password}}}, type: tls}}
  needs: [/Secret password]
  provides: [Secret/x]
- of: kafka.strimzi.io/KafkaConnector
  fields: {metadata: {labels: {strimzi.io/cluster: cluster}}}
  needs: [kafka.strimzi.io/KafkaConnect cluster]
- of: kafka.strimzi.io/KafkaConnect
  fields:
    spec:
      tls: {trustedCertificates: [{secretName: secret}]}
      authentication:
        passwordSecret: {secretName: secret-2}
        certificateAndKey: {secretName: secret-3}
  needs: [/Secret secret, /Secret secret-2, /Secret secret-3]
  provides: [Service/x-connect-api]
- of: kafka.strimzi.io/KafkaBridge
  provides: [Service/x-bridge-service]
- of: rabbitmq.com/RabbitmqCluster
  fields: {spec: {tls: {secretName: secret, caSecretName: ca}}}
  needs: [/Secret secret, /Secret ca]
  provides: [Service/x, Service/x-nodes, Secret/x-default-user]
- of: rabbitmq.com/Queue
  fields: {spec: {rabbitmqClusterReference: {name: rabbitmq-cluster, namespace: other}}}
  needs: [rabbitmq.com/RabbitmqCluster other/rabbitmq-cluster]
- of: rabbitmq.com/Binding
  fields: {spec: {vhost: vhost, source: source, destinationType: queue, destination: destination}}
  needs: [rabbitmq.com/Vhost vhost, rabbitmq.com/Exchange source, rabbitmq.com/Queue destination]
- of: rabbitmq.com/Permission
  fields: {spec: {userReference: {name: user}}}
  needs: [rabbitmq.com/User user]
- of: rabbitmq.com/User
  fields: {spec: {importCredentialsSecret: {name: import-credentials}}}
  needs: [/Secret import-credentials]
  provides: [Secret/x-user-credentials]
