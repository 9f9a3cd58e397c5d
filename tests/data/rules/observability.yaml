# Examples of src/rules/rows/observability.yaml. rows.yaml explains the keys.

- of: monitoring.coreos.com/Prometheus
  fields:
    spec:
      secrets: [secrets]
      configMaps: [config-maps]
      serviceAccountName: service-account
      storage: {volumeClaimTemplate: {spec: {storageClassName: storage-class}}}
      additionalScrapeConfigs: {name: additional-scrape-configs}
      thanos: {objectStorageConfig: {name: object-storage-config}}
  needs:
    - /Secret secrets
    - /ConfigMap config-maps
    - /ServiceAccount service-account
    - storage.k8s.io/StorageClass storage-class
    - /Secret additional-scrape-configs
    - /Secret object-storage-config
- of: grafana.integreatly.org/Grafana
  provides: [Service/x-service]
- of: grafana.integreatly.org/GrafanaDashboard
  fields: {spec: {folderRef: folder, configMapRef: {name: config-map}}}
  needs:
    - grafana.integreatly.org/GrafanaFolder folder
    - /ConfigMap config-map
    - grafana.integreatly.org/Grafana any
- of: grafana.integreatly.org/GrafanaFolder
  fields: {spec: {parentFolderRef: parent-folder}}
  needs: [grafana.integreatly.org/GrafanaFolder parent-folder, grafana.integreatly.org/Grafana any]
- of: grafana.integreatly.org/GrafanaDatasource
  fields: {spec: {valuesFrom: [{valueFrom: {secretKeyRef: {name: values-from}}}]}}
  needs: [/Secret values-from, grafana.integreatly.org/Grafana any]
- of: opentelemetry.io/OpenTelemetryCollector
  fields: {spec: {env: [{valueFrom: {secretKeyRef: {name: env}}}], serviceAccount: service-account}}
  needs: [/Secret env, /ServiceAccount service-account]
  provides: [Service/x-collector, Service/x-collector-headless]
- of: jaegertracing.io/Jaeger
  provides: [Service/x-collector, Service/x-query]
- of: operator.victoriametrics.com/VMSingle
  provides: [Service/vmsingle-x]
- of: operator.victoriametrics.com/VMAgent
  provides: [Service/vmagent-x]
- of: operator.victoriametrics.com/VMAuth
  provides: [Service/vmauth-x]
- of: elasticsearch.k8s.elastic.co/Elasticsearch
  fields:
    spec:
      secureSettings: [{secretName: secret}]
      http: {tls: {certificate: {secretName: secret-2}}}
      nodeSets: [{volumeClaimTemplates: [{spec: {storageClassName: storage-class}}]}]
  needs: [/Secret secret, /Secret secret-2, storage.k8s.io/StorageClass storage-class]
  provides: [Service/x-es-http, Secret/x-es-elastic-user, Secret/x-es-http-certs-public]
- of: kibana.k8s.elastic.co/Kibana
  fields: {spec: {elasticsearchRef: {name: elasticsearch, namespace: other}}}
  needs: [elasticsearch.k8s.elastic.co/Elasticsearch other/elasticsearch]
  provides: [Service/x-kb-http]
- of: agent.k8s.elastic.co/Agent
  fields: {spec: {elasticsearchRefs: [{name: elasticsearch, namespace: other}]}}
  needs: [elasticsearch.k8s.elastic.co/Elasticsearch other/elasticsearch]
- of: apm.k8s.elastic.co/ApmServer
  provides: [Service/x-apm-http, Secret/x-apm-token]
