# Kinds by API group: their short names, their scope, and their plural where English doesn't give it.

# Served by Kubernetes itself, in `v1` unless `versions` says what a cluster serves by default. A kind of any other group
# is a custom resource.
built-in:
  "":
    - {kind: ConfigMap, short: [cm]}
    - {kind: Endpoints, plural: endpoints, short: [ep]}
    - {kind: Event, short: [ev]}
    - {kind: LimitRange, short: [limits]}
    - {kind: Namespace, short: [ns], cluster: true}
    - {kind: Node, short: ["no"], cluster: true}
    - {kind: PersistentVolume, short: [pv], cluster: true}
    - {kind: PersistentVolumeClaim, short: [pvc]}
    - {kind: Pod, short: [po]}
    - {kind: PodTemplate}
    - {kind: ReplicationController, short: [rc]}
    - {kind: ResourceQuota, short: [quota]}
    - {kind: Secret}
    - {kind: Service, short: [svc]}
    - {kind: ServiceAccount, short: [sa]}
  admissionregistration.k8s.io:
    - {kind: MutatingAdmissionPolicy, cluster: true, versions: []}
    - {kind: MutatingAdmissionPolicyBinding, cluster: true, versions: []}
    - {kind: MutatingWebhookConfiguration, cluster: true}
    - {kind: ValidatingAdmissionPolicy, cluster: true}
    - {kind: ValidatingAdmissionPolicyBinding, cluster: true}
    - {kind: ValidatingWebhookConfiguration, cluster: true}
  apiextensions.k8s.io:
    - {kind: CustomResourceDefinition, short: [crd, crds], cluster: true}
  apiregistration.k8s.io:
    - {kind: APIService, cluster: true}
  apps:
    - {kind: ControllerRevision}
    - {kind: DaemonSet, short: [ds]}
    - {kind: Deployment, short: [deploy]}
    - {kind: ReplicaSet, short: [rs]}
    - {kind: StatefulSet, short: [sts]}
  autoscaling:
    - {kind: HorizontalPodAutoscaler, short: [hpa], versions: [v1, v2]}
  batch:
    - {kind: CronJob, short: [cj]}
    - {kind: Job}
  certificates.k8s.io:
    - {kind: CertificateSigningRequest, short: [csr], cluster: true}
    - {kind: ClusterTrustBundle, cluster: true, versions: []}
  coordination.k8s.io:
    - {kind: Lease}
  discovery.k8s.io:
    - {kind: EndpointSlice}
  events.k8s.io: []
  extensions: []
  flowcontrol.apiserver.k8s.io:
    - {kind: FlowSchema, cluster: true}
    - {kind: PriorityLevelConfiguration, cluster: true}
  networking.k8s.io:
    - {kind: IPAddress, short: [ip], cluster: true}
    - {kind: Ingress, short: [ing]}
    - {kind: IngressClass, cluster: true}
    - {kind: NetworkPolicy, short: [netpol]}
    - {kind: ServiceCIDR, cluster: true}
  node.k8s.io:
    - {kind: RuntimeClass, cluster: true}
  policy:
    - {kind: PodDisruptionBudget, short: [pdb]}
    - {kind: PodSecurityPolicy, short: [psp], cluster: true, versions: []}
  rbac.authorization.k8s.io:
    - {kind: ClusterRole, cluster: true}
    - {kind: ClusterRoleBinding, cluster: true}
    - {kind: Role}
    - {kind: RoleBinding}
  resource.k8s.io:
    - {kind: DeviceClass, cluster: true}
    - {kind: ResourceClaim}
    - {kind: ResourceClaimTemplate}
    - {kind: ResourceSlice, cluster: true}
  scheduling.k8s.io:
    - {kind: PriorityClass, short: [pc], cluster: true}
  storage.k8s.io:
    - {kind: CSIDriver, cluster: true}
    - {kind: CSINode, cluster: true}
    - {kind: CSIStorageCapacity}
    - {kind: StorageClass, short: [sc], cluster: true}
    - {kind: VolumeAttachment, cluster: true}
    - {kind: VolumeAttributesClass, short: [vac], cluster: true}

# Custom resources that people name although their CRD is in another app.
common:
  apiextensions.crossplane.io:
    - {kind: CompositeResourceDefinition, short: [xrd, xrds], cluster: true}
    - {kind: Composition, cluster: true}
  argoproj.io:
    - {kind: AppProject, short: [appproj]}
    - {kind: Application, short: [app, apps]}
    - {kind: ApplicationSet, short: [appset]}
    - {kind: Rollout, short: [ro]}
  apps.openshift.io:
    - {kind: DeploymentConfig, short: [dc]}
  autoscaling.k8s.io:
    - {kind: VerticalPodAutoscaler, short: [vpa]}
  bitnami.com:
    - {kind: SealedSecret}
  cert-manager.io:
    - {kind: Certificate, short: [cert, certs]}
    - {kind: ClusterIssuer, short: [ciss], cluster: true}
    - {kind: Issuer, short: [iss]}
  external-secrets.io:
    - {kind: ClusterExternalSecret, short: [ces], cluster: true}
    - {kind: ClusterSecretStore, short: [css], cluster: true}
    - {kind: ExternalSecret, short: [es]}
    - {kind: SecretStore, short: [ss]}
  gateway.networking.k8s.io:
    - {kind: GRPCRoute}
    - {kind: Gateway, short: [gtw]}
    - {kind: GatewayClass, short: [gc], cluster: true}
    - {kind: HTTPRoute}
  karpenter.k8s.aws:
    - {kind: EC2NodeClass, cluster: true}
  karpenter.sh:
    - {kind: NodePool, cluster: true}
  keda.sh:
    - {kind: ScaledObject, short: [so]}
  operators.coreos.com:
    - {kind: CatalogSource, short: [catsrc]}
    - {kind: ClusterServiceVersion, short: [csv]}
    - {kind: OperatorGroup, short: [og]}
    - {kind: Subscription, short: [sub, subs]}
  pkg.crossplane.io:
    - {kind: Configuration, cluster: true}
    - {kind: DeploymentRuntimeConfig, cluster: true}
    - {kind: Function, cluster: true}
    - {kind: Provider, cluster: true}
  route.openshift.io:
    - {kind: Route}
  snapshot.storage.k8s.io:
    - {kind: VolumeSnapshotClass, cluster: true}
    - {kind: VolumeSnapshotContent, cluster: true}
  templates.gatekeeper.sh:
    - {kind: ConstraintTemplate, cluster: true}
  trust.cert-manager.io:
    - {kind: Bundle, cluster: true}
