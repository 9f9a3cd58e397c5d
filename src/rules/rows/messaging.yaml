- of: kafka.strimzi.io/Kafka
  # A pool names its Kafka, but it is the Kafka that can't be Ready alone. These may be another's.
  needs: {kind: kafka.strimzi.io/KafkaNodePool, name: "*", if-broken: harmless}
  provides:
    - {kind: Service, name: ["{metadata.name}-kafka-bootstrap", "{metadata.name}-kafka-brokers"]}
    - kind: Secret
      name: "{metadata.name}-cluster-ca-cert"
      unless: spec.clusterCa.generateCertificateAuthority=false
- of: [kafka.strimzi.io/KafkaTopic, kafka.strimzi.io/KafkaUser]
  needs:
    kind: kafka.strimzi.io/Kafka
    name: &cluster "{metadata.labels['strimzi.io/cluster']}"
    healthy: true
- of: kafka.strimzi.io/KafkaUser
  needs:
    kind: Secret
    name: "{spec.authentication.password.valueFrom.secretKeyRef.name}"
    healthy: true
  provides:
    kind: Secret
    name: "{metadata.name}"
    when: spec.authentication.type=tls,scram-sha-512
- of: kafka.strimzi.io/KafkaConnector
  needs: {kind: kafka.strimzi.io/KafkaConnect, name: *cluster, healthy: true}
- of: [kafka.strimzi.io/KafkaConnect, kafka.strimzi.io/KafkaBridge]
  needs:
    kind: Secret
    name:
      - "{spec.tls.trustedCertificates.secretName}"
      - "{spec.authentication.passwordSecret.secretName}"
      - "{spec.authentication.certificateAndKey.secretName}"
    healthy: true
- of: kafka.strimzi.io/KafkaConnect
  provides: {kind: Service, name: "{metadata.name}-connect-api"}
- of: kafka.strimzi.io/KafkaBridge
  provides: {kind: Service, name: "{metadata.name}-bridge-service"}

- of: rabbitmq.com/RabbitmqCluster
  needs: {kind: Secret, name: ["{spec.tls.secretName}", "{spec.tls.caSecretName}"], healthy: true}
  provides:
    - {kind: Service, name: ["{metadata.name}", "{metadata.name}-nodes"]}
    - {kind: Secret, name: "{metadata.name}-default-user", unless: spec.secretBackend}
- of: rabbitmq.com/*
  needs:
    kind: rabbitmq.com/RabbitmqCluster
    name: "{spec.rabbitmqClusterReference.name}"
    namespace: "{spec.rabbitmqClusterReference.namespace}"
    healthy: true
# These fields hold the name in RabbitMQ, which need not be that of the object.
- of:
    - rabbitmq.com/Binding
    - rabbitmq.com/Exchange
    - rabbitmq.com/Permission
    - rabbitmq.com/Policy
    - rabbitmq.com/Queue
  needs: {kind: rabbitmq.com/Vhost, name: "{spec.vhost}", healthy: true}
- of: rabbitmq.com/Binding
  needs:
    - {kind: rabbitmq.com/Exchange, name: "{spec.source}", healthy: true}
    - kind: rabbitmq.com/Queue
      name: "{spec.destination}"
      when: spec.destinationType=queue
      healthy: true
- of: rabbitmq.com/Permission
  needs: {kind: rabbitmq.com/User, name: "{spec.userReference.name}", healthy: true}
- of: rabbitmq.com/User
  needs: {kind: Secret, name: "{spec.importCredentialsSecret.name}", healthy: true}
  provides: {kind: Secret, name: "{metadata.name}-user-credentials"}
