- of: operators.coreos.com/Subscription
  needs:
    - {rule: olm, kind: operators.coreos.com/OperatorGroup, name: "*"}
    - rule: olm
      kind: operators.coreos.com/CatalogSource
      name: "{spec.source}"
      namespace: "{spec.sourceNamespace}"

# It has no health check, but it can't be applied.
- of: constraints.gatekeeper.sh/*
  needs:
    rule: constraint-template
    kind: templates.gatekeeper.sh/ConstraintTemplate
    name: "{kind}"
    if-broken: warn

- of:
    - project.openshift.io/Project
    - project.openshift.io/ProjectRequest
    - hnc.x-k8s.io/SubnamespaceAnchor
    - kargo.akuity.io/Project
  provides: {kind: Namespace, name: "{metadata.name}"}

- of: services.cloud.sap.com/ServiceBinding
  needs:
    kind: services.cloud.sap.com/ServiceInstance
    name: "{spec.serviceInstanceName}"
    namespace: "{spec.serviceInstanceNamespace}"
    healthy: true
  provides: {kind: Secret, name: "{spec.secretName|metadata.name}"}
