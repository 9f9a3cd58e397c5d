# A row has `of`, the kinds that it is for, and `needs` or `provides`:
#   kind       the kinds that Y may be, the default first; "*" is any
#   kind-from  the field that may hold Y's kind
#   name       Y's name, with fields in braces; "*" is every Y in the namespace
#   namespace  Y's namespace, if it is set; "*" is any
#   behind     Y is a Service, and the workloads behind it count too. The value says what it is for
#              hand-written waves to put X ahead of those: `harmless`, or cause to `warn`.
#   if-unmet   `go-last` if X may never turn healthy without a Y in the app

# The controller decrypts it into a Secret of the same name.
- rule: secret-producer
  of: bitnami.com/SealedSecret
  provides: {kind: Secret, name: "{metadata.name}"}
# The operator copies values from a store into the target.
- rule: secret-producer
  of: external-secrets.io/ExternalSecret
  provides: {kind: Secret, name: "{spec.target.name|metadata.name}"}
- rule: secret-producer
  of: kubernetes-client.io/ExternalSecret
  provides: {kind: Secret, name: "{metadata.name}"}
# cert-manager stores the key and the certificate there once it is issued.
- rule: secret-producer
  of: cert-manager.io/Certificate
  provides: {kind: Secret, name: "{spec.secretName}"}
# The operator copies the item into a Secret of the same name.
- rule: secret-producer
  of: onepassword.com/OnePasswordItem
  provides: {kind: Secret, name: "{metadata.name}"}
- rule: claim-storage
  of: PersistentVolumeClaim
  needs: {kind: PersistentVolume, name: "{spec.volumeName}"}
- rule: binding-role
  of: [RoleBinding, ClusterRoleBinding]
  needs: {kind: [Role, ClusterRole], kind-from: "{roleRef.kind}", name: "{roleRef.name}"}
- rule: autoscaler-target
  of: [HorizontalPodAutoscaler, keda.sh/ScaledObject]
  needs:
    kind: [Deployment, "*"]
    kind-from: "{spec.scaleTargetRef.kind}"
    name: "{spec.scaleTargetRef.name}"
- rule: autoscaler-target
  of: autoscaling.k8s.io/VerticalPodAutoscaler
  needs:
    kind: [Deployment, "*"]
    kind-from: "{spec.targetRef.kind}"
    name: "{spec.targetRef.name}"
- rule: api-backend
  of: APIService
  needs:
    kind: Service
    name: "{spec.service.name}"
    namespace: "{spec.service.namespace}"
    behind: warn
- rule: route-backend
  of: Ingress
  needs:
    kind: Service
    name: "{spec.rules.http.paths.backend.service.name}"
    behind: harmless
    if-unmet: go-last
- rule: route-backend
  of: Ingress
  needs:
    kind: Service
    name: "{spec.defaultBackend.service.name}"
    behind: harmless
    if-unmet: go-last
- rule: route-backend
  of: route.openshift.io/Route
  needs: {kind: Service, name: "{spec.to.name}", behind: harmless, if-unmet: go-last}
- rule: route-backend
  of: route.openshift.io/Route
  needs:
    kind: Service
    name: "{spec.alternateBackends.name}"
    behind: harmless
    if-unmet: go-last
- rule: route-backend
  of: &routes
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
- rule: route-parent
  of: Ingress
  needs: {kind: IngressClass, name: "{spec.ingressClassName}"}
- rule: route-parent
  of: *routes
  needs:
    kind: gateway.networking.k8s.io/Gateway
    kind-from: "{spec.parentRefs.kind}"
    name: "{spec.parentRefs.name}"
    namespace: "{spec.parentRefs.namespace}"
- rule: route-parent
  of: gateway.networking.k8s.io/Gateway
  needs: {kind: gateway.networking.k8s.io/GatewayClass, name: "{spec.gatewayClassName}"}
- rule: issuer
  of: cert-manager.io/Certificate
  needs:
    kind: [cert-manager.io/Issuer, cert-manager.io/ClusterIssuer, "*"]
    kind-from: "{spec.issuerRef.kind}"
    name: "{spec.issuerRef.name}"
- rule: secret-store
  of: external-secrets.io/ExternalSecret
  needs:
    kind: &stores [external-secrets.io/SecretStore, external-secrets.io/ClusterSecretStore]
    kind-from: "{spec.secretStoreRef.kind}"
    name: "{spec.secretStoreRef.name}"
- rule: secret-store
  of: external-secrets.io/ExternalSecret
  needs:
    kind: *stores
    kind-from: "{spec.dataFrom.sourceRef.storeRef.kind}"
    name: "{spec.dataFrom.sourceRef.storeRef.name}"
- rule: secret-store
  of: external-secrets.io/ExternalSecret
  needs:
    kind: *stores
    kind-from: "{spec.data.sourceRef.storeRef.kind}"
    name: "{spec.data.sourceRef.storeRef.name}"
- rule: constraint-template
  of: constraints.gatekeeper.sh/*
  needs: {kind: templates.gatekeeper.sh/ConstraintTemplate, name: "{kind}"}
- rule: app-project
  of: argoproj.io/Application
  needs: {kind: argoproj.io/AppProject, name: "{spec.project}", namespace: "*"}
- rule: olm
  of: operators.coreos.com/Subscription
  needs: {kind: operators.coreos.com/OperatorGroup, name: "*"}
- rule: olm
  of: operators.coreos.com/Subscription
  needs:
    kind: operators.coreos.com/CatalogSource
    name: "{spec.source}"
    namespace: "{spec.sourceNamespace}"
