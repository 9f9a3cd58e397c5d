# The inferred rules, each of the form "X is not before Y". Where two conflict, the earlier in this file holds.
# docs/rules.md gives the failure that each prevents.
#
#   because  ends the sentence "X is not before Y, because …"
#   strict   under `infer: full`, X is in a strictly later wave
#   silent   no warning where it can't hold: it is a guess, or another finding says so
#   fields   where X names Y. A rule without them has its logic in a file beside this one.
#
# A row of `fields`:
#   of         the kinds of X, as group/Kind
#   at         the path to each mapping that names a Y; a list on the way stands for each of its items
#   name       the key that holds Y's name ("name" unless given); "*" is every Y in X's namespace
#   namespace  the key that may hold Y's namespace; "*" is any namespace
#   kind       the key that may hold Y's kind
#   to         the kinds that Y may be, the default first; "*" is any
#   behind     Y is a Service, and the workloads behind it count too. The value says what it is for hand-written
#              waves to put X ahead of those: `harmless`, or cause to `warn`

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
- name: claim-storage
  because: its volume comes from there
  fields:
    - {of: [/PersistentVolumeClaim], at: spec, name: volumeName, to: [/PersistentVolume]}
- name: binding-role
  because: it grants that role
  fields:
    - of: [rbac.authorization.k8s.io/RoleBinding, rbac.authorization.k8s.io/ClusterRoleBinding]
      at: roleRef
      kind: kind
      to: [rbac.authorization.k8s.io/Role, rbac.authorization.k8s.io/ClusterRole]
- name: autoscaler-target
  because: it is Degraded without the workload that it scales
  fields:
    - of: [autoscaling/HorizontalPodAutoscaler, keda.sh/ScaledObject]
      at: spec.scaleTargetRef
      kind: kind
      to: [apps/Deployment, "*"]
    - {of: [autoscaling.k8s.io/VerticalPodAutoscaler], at: spec.targetRef, kind: kind, to: [apps/Deployment, "*"]}
- name: api-backend
  because: it is not healthy until that backend answers
  fields:
    - {of: [apiregistration.k8s.io/APIService], at: spec.service, namespace: namespace, to: [/Service], behind: warn}
- name: route-backend
  because: it sends traffic there
  fields:
    - {of: [networking.k8s.io/Ingress], at: spec.rules.http.paths.backend.service, to: [/Service], behind: harmless}
    - {of: [networking.k8s.io/Ingress], at: spec.defaultBackend.service, to: [/Service], behind: harmless}
    - {of: [route.openshift.io/Route], at: spec.to, to: [/Service], behind: harmless}
    - {of: [route.openshift.io/Route], at: spec.alternateBackends, to: [/Service], behind: harmless}
    - of: &routes
        - gateway.networking.k8s.io/HTTPRoute
        - gateway.networking.k8s.io/GRPCRoute
        - gateway.networking.k8s.io/TCPRoute
        - gateway.networking.k8s.io/TLSRoute
        - gateway.networking.k8s.io/UDPRoute
      at: spec.rules.backendRefs
      namespace: namespace
      kind: kind
      to: [/Service]
      behind: harmless
- name: route-parent
  because: it is not served without it
  fields:
    - {of: [networking.k8s.io/Ingress], at: spec, name: ingressClassName, to: [networking.k8s.io/IngressClass]}
    - {of: *routes, at: spec.parentRefs, namespace: namespace, kind: kind, to: [gateway.networking.k8s.io/Gateway]}
    - {of: [gateway.networking.k8s.io/Gateway], at: spec, name: gatewayClassName, to: [gateway.networking.k8s.io/GatewayClass]}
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
  fields:
    - of: [cert-manager.io/Certificate]
      at: spec.issuerRef
      kind: kind
      to: [cert-manager.io/Issuer, cert-manager.io/ClusterIssuer, "*"]
- name: secret-store
  because: it is Degraded until its store is ready
  strict: true
  fields:
    - of: [external-secrets.io/ExternalSecret]
      at: spec.secretStoreRef
      kind: kind
      to: &stores [external-secrets.io/SecretStore, external-secrets.io/ClusterSecretStore]
    - {of: [external-secrets.io/ExternalSecret], at: spec.dataFrom.sourceRef.storeRef, kind: kind, to: *stores}
    - {of: [external-secrets.io/ExternalSecret], at: spec.data.sourceRef.storeRef, kind: kind, to: *stores}
- name: constraint-template
  because: that template creates the CRD of its kind
  strict: true
  fields:
    - {of: [constraints.gatekeeper.sh/*], at: "", name: kind, to: [templates.gatekeeper.sh/ConstraintTemplate]}
- name: app-project
  because: it can't sync without its project
  strict: true
  fields:
    - {of: [argoproj.io/Application], at: spec, name: project, namespace: "*", to: [argoproj.io/AppProject]}
- name: olm
  because: OLM can't install the operator without it
  fields:
    - {of: [operators.coreos.com/Subscription], at: spec, name: "*", to: [operators.coreos.com/OperatorGroup]}
    - of: [operators.coreos.com/Subscription]
      at: spec
      name: source
      namespace: sourceNamespace
      to: [operators.coreos.com/CatalogSource]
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
