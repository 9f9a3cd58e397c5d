# Examples of src/rules/rows/clusters.yaml. rows.yaml explains the keys.

- of: apiextensions.crossplane.io/CompositeResourceDefinition
  fields: {spec: {names: {plural: plural}, group: group, claimNames: {plural: plural-2}}}
  provides: [CustomResourceDefinition/plural.group, CustomResourceDefinition/plural-2.group]
- of: pkg.crossplane.io/Provider
  fields: {spec: {runtimeConfigRef: {name: runtime-config}}}
  needs: [pkg.crossplane.io/DeploymentRuntimeConfig runtime-config]
- of: s3.aws.upbound.io/Bucket
  fields: {spec: {providerConfigRef: {name: provider-config}}}
  needs: [aws.upbound.io/ProviderConfig provider-config]
- of: s3.aws.upbound.io/Bucket
  fields: {spec: {forProvider: {}}}
  needs: [aws.upbound.io/ProviderConfig default]
- of: storage.gcp.upbound.io/Bucket
  fields: {spec: {providerConfigRef: {name: provider-config}}}
  needs: [gcp.upbound.io/ProviderConfig provider-config]
- of: storage.gcp.upbound.io/Bucket
  fields: {spec: {forProvider: {}}}
  needs: [gcp.upbound.io/ProviderConfig default]
- of: network.azure.upbound.io/VirtualNetwork
  fields: {spec: {providerConfigRef: {name: provider-config}}}
  needs: [azure.upbound.io/ProviderConfig provider-config]
- of: network.azure.upbound.io/VirtualNetwork
  fields: {spec: {forProvider: {}}}
  needs: [azure.upbound.io/ProviderConfig default]
- of: helm.crossplane.io/Release
  fields: {spec: {providerConfigRef: {name: provider-config}}}
  needs: [helm.crossplane.io/ProviderConfig provider-config]
- of: helm.crossplane.io/Release
  fields: {spec: {forProvider: {}}}
  needs: [helm.crossplane.io/ProviderConfig default]
- of: kubernetes.crossplane.io/Object
  fields: {spec: {providerConfigRef: {name: provider-config}}}
  needs: [kubernetes.crossplane.io/ProviderConfig provider-config]
- of: kubernetes.crossplane.io/Object
  fields: {spec: {forProvider: {}}}
  needs: [kubernetes.crossplane.io/ProviderConfig default]
- of: cluster.x-k8s.io/Cluster
  fields:
    spec:
      controlPlaneRef: {name: control-plane, kind: KubeadmControlPlane}
      infrastructureRef: {name: infrastructure, kind: AWSCluster}
      topology: {class: class}
  needs:
    - controlplane.cluster.x-k8s.io/KubeadmControlPlane control-plane
    - infrastructure.cluster.x-k8s.io/AWSCluster infrastructure
    - cluster.x-k8s.io/ClusterClass class
  provides: [Secret/x-kubeconfig]
- of: cluster.x-k8s.io/MachineDeployment
  fields:
    spec:
      clusterName: cluster
      template:
        spec:
          infrastructureRef: {name: infrastructure, kind: AWSMachineTemplate}
          bootstrap: {configRef: {name: config, kind: KubeadmConfigTemplate}}
  needs:
    - cluster.x-k8s.io/Cluster cluster
    - infrastructure.cluster.x-k8s.io/AWSMachineTemplate infrastructure
    - bootstrap.cluster.x-k8s.io/KubeadmConfigTemplate config
- of: karpenter.sh/NodePool
  fields: {spec: {template: {spec: {nodeClassRef: {name: node-class, kind: EC2NodeClass}}}}}
  needs: [karpenter.k8s.aws/EC2NodeClass node-class]
