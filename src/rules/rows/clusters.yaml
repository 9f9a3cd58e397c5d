- of: apiextensions.crossplane.io/CompositeResourceDefinition
  provides:
    kind: CustomResourceDefinition
    name: ["{spec.names.plural}.{spec.group}", "{spec.claimNames.plural}.{spec.group}"]
- of: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
  needs: {kind: pkg.crossplane.io/DeploymentRuntimeConfig, name: "{spec.runtimeConfigRef.name}"}
# A managed resource that names no ProviderConfig uses its own provider's `default`.
- of: "*.aws.upbound.io/*"
  needs:
    - {kind: aws.upbound.io/ProviderConfig, name: &named "{spec.providerConfigRef.name}"}
    - &default
      kind: aws.upbound.io/ProviderConfig
      name: default
      when: spec.forProvider
      unless: spec.providerConfigRef.name
- of: "*.gcp.upbound.io/*"
  needs:
    - {kind: gcp.upbound.io/ProviderConfig, name: *named}
    - {<<: *default, kind: gcp.upbound.io/ProviderConfig}
- of: ["*.azure.upbound.io/*", azure.upbound.io/ResourceGroup]
  needs:
    - {kind: azure.upbound.io/ProviderConfig, name: *named}
    - {<<: *default, kind: azure.upbound.io/ProviderConfig}
- of: helm.crossplane.io/Release
  needs:
    - {kind: helm.crossplane.io/ProviderConfig, name: *named}
    - {<<: *default, kind: helm.crossplane.io/ProviderConfig}
- of: kubernetes.crossplane.io/Object
  needs:
    - {kind: kubernetes.crossplane.io/ProviderConfig, name: *named}
    - {<<: *default, kind: kubernetes.crossplane.io/ProviderConfig}

# A Cluster is Ready only once these are, and they do nothing until it owns them.
- of: cluster.x-k8s.io/Cluster
  needs:
    - kind: "*"
      kind-from: "{spec.controlPlaneRef.kind}"
      name: "{spec.controlPlaneRef.name}"
      mutual: true
    - kind: "*"
      kind-from: "{spec.infrastructureRef.kind}"
      name: "{spec.infrastructureRef.name}"
      mutual: true
    - kind: cluster.x-k8s.io/ClusterClass
      name: "{spec.topology.class|spec.topology.classRef.name}"
  provides: {kind: Secret, name: "{metadata.name}-kubeconfig"}
- of: [cluster.x-k8s.io/MachineDeployment, cluster.x-k8s.io/MachinePool]
  needs:
    - {kind: cluster.x-k8s.io/Cluster, name: "{spec.clusterName}"}
    - kind: "*"
      kind-from: "{spec.template.spec.infrastructureRef.kind}"
      name: "{spec.template.spec.infrastructureRef.name}"
    - kind: "*"
      kind-from: "{spec.template.spec.bootstrap.configRef.kind}"
      name: "{spec.template.spec.bootstrap.configRef.name}"

- of: karpenter.sh/NodePool
  needs:
    kind: "*"
    kind-from: "{spec.template.spec.nodeClassRef.kind}"
    name: "{spec.template.spec.nodeClassRef.name}"
    healthy: true
