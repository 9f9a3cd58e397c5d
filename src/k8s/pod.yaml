# Every way in which a pod spec names another object, but for its ServiceAccount.

- kind: ConfigMap
  fields:
    - container.env.valueFrom.configMapKeyRef.name
    - container.envFrom.configMapRef.name
    - volumes.configMap.name
    - volumes.projected.sources.configMap.name
- kind: Secret
  fields:
    - container.env.valueFrom.secretKeyRef.name
    - container.envFrom.secretRef.name
    - volumes.secret.secretName
    - volumes.projected.sources.secret.name
    - volumes.csi.nodePublishSecretRef.name
    - volumes.azureFile.secretName
    - volumes.cephfs.secretRef.name
    - volumes.cinder.secretRef.name
    - volumes.flexVolume.secretRef.name
    - volumes.iscsi.secretRef.name
    - volumes.rbd.secretRef.name
    - volumes.scaleIO.secretRef.name
    - volumes.storageos.secretRef.name
    - imagePullSecrets.name
- kind: PersistentVolumeClaim
  fields: [volumes.persistentVolumeClaim.claimName]
- kind: PriorityClass
  fields: [priorityClassName]
- kind: RuntimeClass
  fields: [runtimeClassName]
- kind: ResourceClaim
  fields: [resourceClaims.resourceClaimName]
- kind: ResourceClaimTemplate
  fields: [resourceClaims.resourceClaimTemplateName]
- kind: secrets-store.csi.x-k8s.io/SecretProviderClass
  fields: [volumes.csi.volumeAttributes.secretProviderClass]
