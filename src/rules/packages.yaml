# What a chart or an OLM package brings: API groups, where `*.` stands for any subgroup, and
# cluster-scoped objects as `Kind/name`. It counts where no app shows the CRD or the object.
# An empty list keeps the name alone from suggesting a group.
brings:
  # Certificates and secrets
  1password-connect: [onepassword.com]
  cert-manager: [cert-manager.io, acme.cert-manager.io]
  connect: [onepassword.com]
  external-secrets: [external-secrets.io, generators.external-secrets.io]
  external-secrets-operator: [external-secrets.io, "*.external-secrets.io"]
  openshift-cert-manager-operator: [cert-manager.io, acme.cert-manager.io]
  openshift-external-secrets-operator: [external-secrets.io, generators.external-secrets.io]
  sealed-secrets: [bitnami.com]
  sealed-secrets-operator-helm: [bitnami.com]
  secrets-injector: [MutatingWebhookConfiguration/secrets-injector-webhook-config]
  secrets-operator: [secrets.infisical.com]
  secrets-store-csi-driver: [secrets-store.csi.x-k8s.io]
  sops-secrets-operator: [isindir.github.com]
  trust-manager: [trust.cert-manager.io]
  vault: [MutatingWebhookConfiguration/vault-agent-injector-cfg]
  vault-secrets-operator: [ricoberger.de, secrets.hashicorp.com]
  vault-secrets-webhook: [MutatingWebhookConfiguration/vault-secrets-webhook]
  workload-identity-webhook: [MutatingWebhookConfiguration/azure-wi-webhook-mutating-webhook-configuration]

  # Network
  apisix-ingress-controller: [apisix.apache.org]
  aws-load-balancer-controller: [elbv2.k8s.aws, IngressClass/alb]
  base: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io]
  cilium: [cilium.io, GatewayClass/cilium, IngressClass/cilium]
  consul: [consul.hashicorp.com, MutatingWebhookConfiguration/consul-connect-injector]
  contour: [projectcontour.io, IngressClass/contour]
  dapr: [dapr.io, MutatingWebhookConfiguration/dapr-sidecar-injector]
  emissary-ingress: [getambassador.io]
  external-dns: [externaldns.k8s.io]
  gateway: []
  gateway-api: [gateway.networking.k8s.io]
  gateway-helm: [gateway.envoyproxy.io, gateway.networking.k8s.io]
  haproxy-ingress: [IngressClass/haproxy]
  ingress-nginx: [IngressClass/nginx]
  istiod: [GatewayClass/istio, MutatingWebhookConfiguration/istio-sidecar-injector]
  kong: [configuration.konghq.com, IngressClass/kong]
  kubernetes-nmstate-operator: [nmstate.io]
  kuma: [kuma.io, MutatingWebhookConfiguration/kuma-admission-mutating-webhook-configuration]
  linkerd-control-plane: [MutatingWebhookConfiguration/linkerd-proxy-injector-webhook-config]
  linkerd-crds: [linkerd.io, policy.linkerd.io]
  metallb: [metallb.io]
  metallb-operator: [metallb.io]
  multus: [k8s.cni.cncf.io]
  nginx-ingress: [k8s.nginx.org, IngressClass/nginx]
  servicemeshoperator: [maistra.io, networking.istio.io, security.istio.io]
  servicemeshoperator3: [sailoperator.io, networking.istio.io, security.istio.io]
  tailscale-operator: [tailscale.com, IngressClass/tailscale]
  tigera-operator: [operator.tigera.io, projectcalico.org, crd.projectcalico.org]
  traefik: [traefik.io, traefik.containo.us, hub.traefik.io, IngressClass/traefik]
  traefik-crds: [traefik.io, hub.traefik.io]

  # Storage and backup
  local-path-provisioner: [StorageClass/local-path]
  local-storage-operator: [local.storage.openshift.io]
  longhorn: [longhorn.io, StorageClass/longhorn]
  lvms-operator: [lvm.topolvm.io]
  minio: []
  minio-operator: [minio.min.io, sts.min.io]
  nfs-subdir-external-provisioner: [StorageClass/nfs-client]
  odf-operator: [ocs.openshift.io, odf.openshift.io, noobaa.io, objectbucket.io, ceph.rook.io]
  openebs: [openebs.io, "*.openebs.io", StorageClass/openebs-hostpath]
  redhat-oadp-operator: [oadp.openshift.io, velero.io]
  rook-ceph: [ceph.rook.io, objectbucket.io]
  rook-ceph-cluster: [StorageClass/ceph-block, StorageClass/ceph-filesystem, StorageClass/ceph-bucket]
  snapshot-controller: [snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io]
  velero: [velero.io]
  volsync: [volsync.backube]
  volsync-product: [volsync.backube]

  # Observability
  cluster-logging: [logging.openshift.io, observability.openshift.io]
  eck-operator: ["*.k8s.elastic.co"]
  elasticsearch: []
  elasticsearch-eck-operator-certified: ["*.k8s.elastic.co"]
  fluent-operator: [fluentbit.fluent.io, fluentd.fluent.io]
  grafana: []
  grafana-operator: [grafana.integreatly.org, integreatly.org]
  jaeger-operator: [jaegertracing.io]
  kube-prometheus: [monitoring.coreos.com]
  kube-prometheus-stack: [monitoring.coreos.com]
  logging-operator: [logging.banzaicloud.io, logging-extensions.banzaicloud.io]
  loki: []
  loki-operator: [loki.grafana.com]
  opentelemetry-collector: []
  opentelemetry-operator: [opentelemetry.io, MutatingWebhookConfiguration/opentelemetry-operator-mutation]
  opentelemetry-product: [opentelemetry.io]
  prometheus-operator-crds: [monitoring.coreos.com]
  tempo: []
  tempo-product: [tempo.grafana.com]
  victoria-metrics-k8s-stack: [operator.victoriametrics.com]
  victoria-metrics-operator: [operator.victoriametrics.com]

  # Databases and messaging
  altinity-clickhouse-operator: [clickhouse.altinity.com, clickhouse-keeper.altinity.com]
  amq-streams: [kafka.strimzi.io, core.strimzi.io]
  cloudnative-pg: [postgresql.cnpg.io]
  community-operator: [mongodbcommunity.mongodb.com]
  crunchy-postgres-operator: [postgres-operator.crunchydata.com]
  dragonfly-operator: [dragonflydb.io]
  kafka: []
  mariadb: []
  mariadb-operator: [k8s.mariadb.com]
  mariadb-operator-crds: [k8s.mariadb.com]
  mongodb: []
  nack: [jetstream.nats.io]
  nats: []
  pgo: [postgres-operator.crunchydata.com]
  plugin-barman-cloud: [barmancloud.cnpg.io]
  postgres-operator: [acid.zalan.do]
  postgresql: []
  psmdb-operator: [psmdb.percona.com]
  pxc-operator: [pxc.percona.com]
  rabbitmq: []
  rabbitmq-cluster-operator: [rabbitmq.com]
  redis: []
  redis-operator: [redis.redis.opstreelabs.in, databases.spotahome.com]
  strimzi-kafka-operator: [kafka.strimzi.io, core.strimzi.io]

  # Scaling, scheduling and hardware
  gpu-operator: [nvidia.com, RuntimeClass/nvidia]
  gpu-operator-certified: [nvidia.com]
  intel-device-plugins-operator: [deviceplugin.intel.com]
  karpenter: [karpenter.sh, karpenter.k8s.aws]
  karpenter-crd: [karpenter.sh, karpenter.k8s.aws]
  keda: [keda.sh, eventing.keda.sh]
  kueue: [kueue.x-k8s.io]
  nfd: [nfd.openshift.io]
  node-feature-discovery: [nfd.k8s-sigs.io]
  openshift-custom-metrics-autoscaler-operator: [keda.sh]
  vertical-pod-autoscaler: [autoscaling.k8s.io]
  vpa: [autoscaling.k8s.io]

  # Policy and identity
  compliance-operator: [compliance.openshift.io]
  gatekeeper: ["*.gatekeeper.sh"]
  keycloak: []
  keycloak-operator: [k8s.keycloak.org]
  kyverno: [kyverno.io, "*.kyverno.io", wgpolicyk8s.io]
  kyverno-policies: []
  rhacs-operator: [platform.stackrox.io]
  rhbk-operator: [k8s.keycloak.org]
  rhsso-operator: [keycloak.org]
  trivy-operator: [aquasecurity.github.io]

  # Delivery and platforms. Argo's projects share one group, so they are listed by kind.
  actions-runner-controller: [actions.summerwind.dev]
  advanced-cluster-management: ["*.open-cluster-management.io", hive.openshift.io]
  argo-cd: []
  argo-events: [CustomResourceDefinition/eventbus.argoproj.io,
    CustomResourceDefinition/eventsources.argoproj.io, CustomResourceDefinition/sensors.argoproj.io]
  argo-rollouts: [CustomResourceDefinition/rollouts.argoproj.io,
    CustomResourceDefinition/analysistemplates.argoproj.io,
    CustomResourceDefinition/clusteranalysistemplates.argoproj.io,
    CustomResourceDefinition/experiments.argoproj.io]
  argo-workflows: [CustomResourceDefinition/workflows.argoproj.io,
    CustomResourceDefinition/workflowtemplates.argoproj.io,
    CustomResourceDefinition/clusterworkflowtemplates.argoproj.io,
    CustomResourceDefinition/cronworkflows.argoproj.io]
  argocd-operator: [CustomResourceDefinition/argocds.argoproj.io]
  cluster-api-operator: [cluster.x-k8s.io, "*.cluster.x-k8s.io"]
  crossplane: [apiextensions.crossplane.io, pkg.crossplane.io, ops.crossplane.io]
  flagger: [flagger.app]
  flux2: ["*.toolkit.fluxcd.io"]
  gha-runner-scale-set-controller: [actions.github.com]
  kargo: [kargo.akuity.io]
  knative-operator: ["*.knative.dev"]
  kubevirt-hyperconverged: [kubevirt.io, "*.kubevirt.io"]
  openshift-gitops-operator: [CustomResourceDefinition/argocds.argoproj.io]
  openshift-pipelines-operator-rh: [tekton.dev, "*.tekton.dev"]
  rhods-operator: ["*.opendatahub.io", serving.kserve.io, kubeflow.org]
  serverless-operator: ["*.knative.dev"]
  spark-operator: [sparkoperator.k8s.io]
  system-upgrade-controller: [upgrade.cattle.io]
  tekton-pipeline: [tekton.dev]

# A package is also taken to bring a group whose name shares a word with its own. The rest of this
# file refines that guess.

# Products whose groups bear another name: a part of the package's name, and words of its groups.
aliases:
  advanced-cluster-management: [open]
  amq-streams: [strimzi]
  argocd: [argoproj]
  cloudnative-pg: [cnpg]
  crunchy: [crunchydata]
  elasticsearch-eck: [elastic]
  gitops: [argoproj]
  kubevirt: [hco]
  oadp: [velero]
  odf: [ocs, noobaa]
  pipelines: [tekton]
  rhacs: [stackrox]
  rhbk: [keycloak]
  rhods: [opendatahub]
  rhsso: [keycloak]
  serverless: [knative]
  servicemesh: [maistra, sailoperator]

# Words that many packages and groups have, and that so tell nothing.
common-words: [ai, api, app, apps, certified, cloud, cluster, co, com, community, config, contrib,
  core, coreos, crossplane, dev, family, for, io, k8s, m, management, manager, net, openshift,
  operator, operators, org, provider, redhat, rh, sh, upbound]

# The groups of Crossplane itself, and those that OpenShift has before any Subscription.
platform-groups: [apiextensions.crossplane.io, ops.crossplane.io, pkg.crossplane.io,
  protection.crossplane.io, apps.openshift.io, authorization.openshift.io, autoscaling.openshift.io,
  build.openshift.io, console.openshift.io, image.openshift.io, machine.openshift.io,
  machineconfiguration.openshift.io, monitoring.coreos.com, network.openshift.io,
  project.openshift.io, route.openshift.io, security.openshift.io, template.openshift.io,
  user.openshift.io]
