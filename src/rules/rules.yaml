# The inferred rules, each of the form "X is not before Y". Where two conflict, the earlier in this
# file holds. docs/rules.md gives the failure that each prevents.
#
#   because  ends the sentence "X is not before Y, because …"
#   strict   under `infer: full`, X is in a strictly later wave
#   silent   no warning where it can't hold: it is a guess, or another finding says so
#   rows     where X names Y. What no row can express is in `built_in/`.
#
# A row has `of`, the kinds that it is for, and `needs` or `provides`:
#   kind       the kinds that Y may be, the default first; "*" is any
#   kind-from  the field that may hold Y's kind
#   name       Y's name, with fields in braces; "*" is every Y in the namespace
#   namespace  Y's namespace, if it is set; "*" is any
#   behind     Y is a Service, and the workloads behind it count too. The value says what it is for
#              hand-written waves to put X ahead of those: `harmless`, or cause to `warn`.
#   if-unmet   `go-last` if X may never turn healthy without a Y in the app

- name: namespace
  because: it lives in that Namespace
  silent: true
- name: crd
  because: that CRD defines its kind
  silent: true
- name: pod-uses
  because: its pods can't start without it
- name: pod-rights
  because: its pods' ServiceAccount gets its rights from it
- name: secret-producer
  because: its pods need the Secret that it produces
  strict: true
  rows:
    # The controller decrypts it into a Secret of the same name.
    - of: bitnami.com/SealedSecret
      provides: {kind: Secret, name: "{metadata.name}"}
    # The operator copies values from a store into the target.
    - of: external-secrets.io/ExternalSecret
      provides: {kind: Secret, name: "{spec.target.name|metadata.name}"}
    - of: kubernetes-client.io/ExternalSecret
      provides: {kind: Secret, name: "{metadata.name}"}
    # cert-manager stores the key and the certificate there once it is issued.
    - of: cert-manager.io/Certificate
      provides: {kind: Secret, name: "{spec.secretName}"}
    # The operator copies the item into a Secret of the same name.
    - of: onepassword.com/OnePasswordItem
      provides: {kind: Secret, name: "{metadata.name}"}
- name: claim-storage
  because: its volume comes from there
  rows:
    - of: PersistentVolumeClaim
      needs: {kind: PersistentVolume, name: "{spec.volumeName}"}
- name: binding-role
  because: it grants that role
  rows:
    - of: [RoleBinding, ClusterRoleBinding]
      needs: {kind: [Role, ClusterRole], kind-from: "{roleRef.kind}", name: "{roleRef.name}"}
- name: autoscaler-target
  because: it is Degraded without the workload that it scales
  rows:
    - of: [HorizontalPodAutoscaler, keda.sh/ScaledObject]
      needs:
        kind: [Deployment, "*"]
        kind-from: "{spec.scaleTargetRef.kind}"
        name: "{spec.scaleTargetRef.name}"
    - of: autoscaling.k8s.io/VerticalPodAutoscaler
      needs:
        kind: [Deployment, "*"]
        kind-from: "{spec.targetRef.kind}"
        name: "{spec.targetRef.name}"
- name: api-backend
  because: it is not healthy until that backend answers
  rows:
    - of: APIService
      needs:
        kind: Service
        name: "{spec.service.name}"
        namespace: "{spec.service.namespace}"
        behind: warn
- name: route-backend
  because: it sends traffic there
  rows:
    - of: Ingress
      needs:
        kind: Service
        name: "{spec.rules.http.paths.backend.service.name}"
        behind: harmless
        if-unmet: go-last
    - of: Ingress
      needs:
        kind: Service
        name: "{spec.defaultBackend.service.name}"
        behind: harmless
        if-unmet: go-last
    - of: route.openshift.io/Route
      needs: {kind: Service, name: "{spec.to.name}", behind: harmless, if-unmet: go-last}
    - of: route.openshift.io/Route
      needs:
        kind: Service
        name: "{spec.alternateBackends.name}"
        behind: harmless
        if-unmet: go-last
    - of: &routes
        - gateway.networking.k8s.io/HTTPRoute
        - gateway.networking.k8s.io/GRPCRoute
        - gateway.networking.k8s.io/TCPRoute
        - gateway.networking.k8s.io/TLSRoute
        - gateway.networking.k8s.io/UDPRoute
      needs:
        kind: Service
        kind-from: "{spec.rules.backendRefs.kind}"
        name: "{spec.rules.backendRefs.name}"
        namespace: "{spec.rules.backendRefs.namespace}"
        behind: harmless
        if-unmet: go-last
- name: route-parent
  because: it is not served without it
  rows:
    - of: Ingress
      needs: {kind: IngressClass, name: "{spec.ingressClassName}"}
    - of: *routes
      needs:
        kind: gateway.networking.k8s.io/Gateway
        kind-from: "{spec.parentRefs.kind}"
        name: "{spec.parentRefs.name}"
        namespace: "{spec.parentRefs.namespace}"
    - of: gateway.networking.k8s.io/Gateway
      needs: {kind: gateway.networking.k8s.io/GatewayClass, name: "{spec.gatewayClassName}"}
- name: controller
  because: that workload may update its status, so it is taken for its controller
  strict: true
- name: address-controller
  because: that workload may update its status, so it is taken to give it its address
- name: provisioner
  because: that workload may create volumes, and the StorageClass is in this app
  silent: true
- name: webhook
  because: it must pass a fail-closed webhook that this workload serves
  strict: true
- name: issuer
  because: it can't be issued until its issuer is ready
  strict: true
  rows:
    - of: cert-manager.io/Certificate
      needs:
        kind: [cert-manager.io/Issuer, cert-manager.io/ClusterIssuer, "*"]
        kind-from: "{spec.issuerRef.kind}"
        name: "{spec.issuerRef.name}"
- name: secret-store
  because: it is Degraded until its store is ready
  strict: true
  rows:
    - of: external-secrets.io/ExternalSecret
      needs:
        kind: &stores [external-secrets.io/SecretStore, external-secrets.io/ClusterSecretStore]
        kind-from: "{spec.secretStoreRef.kind}"
        name: "{spec.secretStoreRef.name}"
    - of: external-secrets.io/ExternalSecret
      needs:
        kind: *stores
        kind-from: "{spec.dataFrom.sourceRef.storeRef.kind}"
        name: "{spec.dataFrom.sourceRef.storeRef.name}"
    - of: external-secrets.io/ExternalSecret
      needs:
        kind: *stores
        kind-from: "{spec.data.sourceRef.storeRef.kind}"
        name: "{spec.data.sourceRef.storeRef.name}"
- name: constraint-template
  because: that template creates the CRD of its kind
  strict: true
  rows:
    - of: constraints.gatekeeper.sh/*
      needs: {kind: templates.gatekeeper.sh/ConstraintTemplate, name: "{kind}"}
- name: app-project
  because: it can't sync without its project
  strict: true
  rows:
    - of: argoproj.io/Application
      needs: {kind: argoproj.io/AppProject, name: "{spec.project}", namespace: "*"}
- name: olm
  because: OLM can't install the operator without it
  rows:
    - of: operators.coreos.com/Subscription
      needs: {kind: operators.coreos.com/OperatorGroup, name: "*"}
    - of: operators.coreos.com/Subscription
      needs:
        kind: operators.coreos.com/CatalogSource
        name: "{spec.source}"
        namespace: "{spec.sourceNamespace}"
- name: webhook-backend
  because: it blocks requests until that backend answers
- name: webhook-patch
  because: it may have to patch that webhook configuration to become ready
- name: service-pods
  because: it depends on a Service, and this workload is behind it
- name: claim-consumer
  because: it may stay Pending until that workload's pod uses it
  silent: true
- name: supplier
  because: it needs something that this app doesn't show, which a custom resource may supply
  silent: true
- name: gate-supplier
  because: the object that waits needs it, so it may make what the gate waits for
  silent: true
- name: late-ca
  because: it rejects what it matches until a PostSync Job gives it its caBundle
  silent: true
- name: never-healthy
  because: it may never turn healthy, so it goes in the last wave of its tier
  silent: true
