# Examples of src/rules/rows/certificates.yaml. rows.yaml explains the keys.

- of: cert-manager.io/Certificate
  fields: {spec: {issuerRef: {name: issuer, kind: ClusterIssuer}, secretName: secret}}
  needs: [cert-manager.io/ClusterIssuer issuer]
  provides: [Secret/secret]
- of: cert-manager.io/Issuer
  fields:
    spec:
      ca: {secretName: secret}
      acme:
        externalAccountBinding: {keySecretRef: {name: key}}
        privateKeySecretRef: {name: private}
      vault: {auth: {tokenSecretRef: {name: token}, appRole: {secretRef: {name: app-role}}}}
  needs: [/Secret secret, /Secret key, /Secret token, /Secret app-role]
  provides: [Secret/private]
- of: cert-manager.io/ClusterIssuer
  fields:
    spec:
      ca: {secretName: secret}
      acme:
        externalAccountBinding: {keySecretRef: {name: key}}
        privateKeySecretRef: {name: private}
      vault: {auth: {tokenSecretRef: {name: token}, appRole: {secretRef: {name: app-role}}}}
  needs: [/Secret other/secret, /Secret other/key, /Secret other/token, /Secret other/app-role]
  provides: [Secret/cert-manager/private]
- of: trust.cert-manager.io/Bundle
  fields: {spec: {sources: [{secret: {name: secret}}], target: {configMap: {}, secret: {}}}}
  needs: [/Secret other/secret]
  provides: [ConfigMap/x, Secret/x]
