# Kinds that produce a Secret in their own namespace. The first field of `name` that is set names it.

# The controller decrypts it into a Secret of the same name.
- {group: bitnami.com, kind: SealedSecret, name: [metadata.name]}
# The operator copies values from a store into the target.
- {group: external-secrets.io, kind: ExternalSecret, name: [spec.target.name, metadata.name]}
- {group: kubernetes-client.io, kind: ExternalSecret, name: [metadata.name]}
# cert-manager stores the key and the certificate there once it is issued.
- {group: cert-manager.io, kind: Certificate, name: [spec.secretName]}
# The operator copies the item into a Secret of the same name.
- {group: onepassword.com, kind: OnePasswordItem, name: [metadata.name]}
