# Examples of src/rules/rows/secrets.yaml. rows.yaml explains the keys.

- of: bitnami.com/SealedSecret
  provides: [Secret/x]
- of: external-secrets.io/ExternalSecret
  fields:
    spec:
      secretStoreRef: {name: secret-store, kind: ClusterSecretStore}
      dataFrom:
        - sourceRef:
            storeRef: {name: store, kind: ClusterSecretStore}
            generatorRef: {name: generator, kind: Password}
      data: [{sourceRef: {storeRef: {name: store-2, kind: ClusterSecretStore}}}]
      target: {template: {templateFrom: [{configMap: {name: config-map}}]}, name: target}
  needs:
    - external-secrets.io/ClusterSecretStore secret-store
    - external-secrets.io/ClusterSecretStore store
    - external-secrets.io/ClusterSecretStore store-2
    - generators.external-secrets.io/Password generator
    - /ConfigMap config-map
  provides: [Secret/target]
- of: external-secrets.io/ClusterExternalSecret
  fields:
    spec:
      externalSecretSpec:
        secretStoreRef: {kind: ClusterSecretStore, name: secret-store}
        target: {name: target}
  needs: [external-secrets.io/ClusterSecretStore secret-store]
  provides: [Secret/target]
- of: external-secrets.io/PushSecret
  fields:
    spec:
      secretStoreRefs: [{name: secret-store, kind: ClusterSecretStore}]
      selector: {secret: {name: secret}}
  needs: [external-secrets.io/ClusterSecretStore secret-store, /Secret secret]
- of: external-secrets.io/SecretStore
  fields:
    spec:
      provider:
        vault:
          auth:
            tokenSecretRef: {name: token, namespace: other}
            appRole: {secretRef: {name: app-role, namespace: other}}
        aws:
          auth: {secretRef: {secretAccessKeySecretRef: {name: secret-access, namespace: other}}}
        gcpsm:
          auth: {secretRef: {secretAccessKeySecretRef: {name: secret-access-2, namespace: other}}}
        onepassword:
          auth: {secretRef: {connectTokenSecretRef: {name: connect-token, namespace: other}}}
  needs:
    - /Secret other/token
    - /Secret other/app-role
    - /Secret other/secret-access
    - /Secret other/secret-access-2
    - /Secret other/connect-token
- of: secrets.hashicorp.com/VaultStaticSecret
  fields: {spec: {destination: {create: true, name: destination}}}
  provides: [Secret/destination]
- of: secrets.doppler.com/DopplerSecret
  fields: {spec: {managedSecret: {name: managed, namespace: other}}}
  provides: [Secret/other/managed]
- of: secrets.infisical.com/InfisicalSecret
  fields:
    spec:
      managedSecretReference: {secretName: secret, secretNamespace: other}
      managedKubeSecretReferences: [{secretName: secret-2, secretNamespace: other}]
  provides: [Secret/other/secret, Secret/other/secret-2]
- of: isindir.github.com/SopsSecret
  fields: {spec: {secretTemplates: [{name: secret-templates}]}}
  provides: [Secret/secret-templates]
- of: secrets-store.csi.x-k8s.io/SecretProviderClass
  fields: {spec: {secretObjects: [{secretName: secret}]}}
  provides: [Secret/secret]
- of: spv.no/AzureKeyVaultSecret
  fields: {spec: {output: {secret: {name: secret}, configMap: {name: config-map}}}}
  provides: [Secret/secret, ConfigMap/config-map]
