- of: cert-manager.io/Certificate
  needs:
    rule: issuer
    kind: [cert-manager.io/Issuer, cert-manager.io/ClusterIssuer, "*"]
    kind-from: "{spec.issuerRef.kind}"
    name: "{spec.issuerRef.name}"
  provides: {kind: Secret, name: "{spec.secretName}"}
# An issuer is Degraded without the Secret that it signs or logs in with. It writes its ACME key.
- of: cert-manager.io/Issuer
  needs:
    kind: Secret
    name: &credentials
      - "{spec.ca.secretName}"
      - "{spec.acme.externalAccountBinding.keySecretRef.name}"
      - "{spec.vault.auth.tokenSecretRef.name}"
      - "{spec.vault.auth.appRole.secretRef.name}"
    healthy: true
  provides: &account-key
    kind: Secret
    name: "{spec.acme.privateKeySecretRef.name}"
    unless: spec.acme.disableAccountKeyGeneration=true
# Its Secrets are in the namespace of cert-manager, which it doesn't name.
- of: cert-manager.io/ClusterIssuer
  needs: {kind: Secret, name: *credentials, namespace: "*", healthy: true}
  provides: {<<: *account-key, namespace: cert-manager}

# trust-manager reads from its own namespace, and writes to every other.
- of: trust.cert-manager.io/Bundle
  needs: {kind: Secret, name: "{spec.sources.secret.name}", namespace: "*"}
  provides:
    - {kind: ConfigMap, name: "{metadata.name}", when: spec.target.configMap}
    - {kind: Secret, name: "{metadata.name}", when: spec.target.secret}
