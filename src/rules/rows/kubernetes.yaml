- of: PersistentVolumeClaim
  needs:
    - {rule: claim-storage, kind: PersistentVolume, name: "{spec.volumeName}"}
    # It is Pending until the snapshot, claim or populator that it copies is there.
    - {kind: "*", kind-from: "{spec.dataSource.kind}", name: "{spec.dataSource.name}"}
    - kind: "*"
      kind-from: "{spec.dataSourceRef.kind}"
      name: "{spec.dataSourceRef.name}"
      namespace: "{spec.dataSourceRef.namespace}"
# Argo CD may bind a role that doesn't exist yet.
- of: [RoleBinding, ClusterRoleBinding]
  needs:
    rule: binding-role
    kind: [Role, ClusterRole]
    kind-from: "{roleRef.kind}"
    name: "{roleRef.name}"
    if-broken: harmless
- of: HorizontalPodAutoscaler
  needs:
    rule: autoscaler-target
    kind: [Deployment, "*"]
    kind-from: "{spec.scaleTargetRef.kind}"
    name: "{spec.scaleTargetRef.name}"
- of: APIService
  needs:
    rule: api-backend
    kind: Service
    name: "{spec.service.name}"
    namespace: "{spec.service.namespace}"
    behind: warn
# Kubernetes deletes a token whose ServiceAccount is missing.
- of: Secret
  needs:
    kind: ServiceAccount
    name: "{metadata.annotations['kubernetes.io/service-account.name']}"
    when: type=kubernetes.io/service-account-token
    if-broken: warn

# An Ingress is Healthy once it has an address, with or without its Services and Secrets.
- of: Ingress
  needs:
    - rule: route-backend
      kind: Service
      name: ["{spec.rules.http.paths.backend.service.name}", "{spec.defaultBackend.service.name}"]
      behind: harmless
      if-broken: harmless
      if-unmet: go-last
    - {rule: route-parent, kind: IngressClass, name: "{spec.ingressClassName}"}
    - {kind: Secret, name: "{spec.tls.secretName}", mutual: true, if-broken: harmless}
    - kind: cert-manager.io/Issuer
      name: "{metadata.annotations['cert-manager.io/issuer']}"
      if-broken: harmless
    - kind: cert-manager.io/ClusterIssuer
      name: "{metadata.annotations['cert-manager.io/cluster-issuer']}"
      if-broken: harmless
  provides:
    - kind: Secret
      name: "{spec.tls.secretName}"
      when: metadata.annotations['cert-manager.io/issuer']
    - kind: Secret
      name: "{spec.tls.secretName}"
      when: metadata.annotations['cert-manager.io/cluster-issuer']

- of: Service
  # It is Progressing until its pool gives it an address.
  needs:
    kind: metallb.io/IPAddressPool
    name:
      - "{metadata.annotations['metallb.io/address-pool']}"
      - "{metadata.annotations['metallb.universe.tf/address-pool']}"
    namespace: "*"
    when: spec.type=LoadBalancer
  provides:
    kind: Secret
    name:
      - "{metadata.annotations['service.beta.openshift.io/serving-cert-secret-name']}"
      - "{metadata.annotations['service.alpha.openshift.io/serving-cert-secret-name']}"

# Crossplane's claims and composites have it too, and they may be in any group.
- of: "*/*"
  provides:
    kind: Secret
    name: "{spec.writeConnectionSecretToRef.name}"
    namespace: "{spec.writeConnectionSecretToRef.namespace}"
