# Examples of src/rules/rows/kubernetes.yaml. rows.yaml explains the keys.

- of: /PersistentVolumeClaim
  fields:
    spec:
      volumeName: volume
      dataSource: {name: data-source, kind: VolumeSnapshot}
      dataSourceRef: {name: data-source-2, kind: VolumeSnapshot, namespace: other}
  needs:
    - /PersistentVolume volume
    - snapshot.storage.k8s.io/VolumeSnapshot data-source
    - snapshot.storage.k8s.io/VolumeSnapshot other/data-source-2
- of: rbac.authorization.k8s.io/RoleBinding
  fields: {roleRef: {name: role, kind: ClusterRole}}
  needs: [rbac.authorization.k8s.io/ClusterRole role]
- of: autoscaling/HorizontalPodAutoscaler
  fields: {spec: {scaleTargetRef: {name: scale-target, kind: Deployment}}}
  needs: [apps/Deployment scale-target]
- of: apiregistration.k8s.io/APIService
  fields: {spec: {service: {name: service, namespace: other}}}
  needs: [/Service other/service]
- of: /Secret
  fields:
    type: kubernetes.io/service-account-token
    metadata: {annotations: {kubernetes.io/service-account.name: service-account}}
  needs: [/ServiceAccount service-account]
- of: networking.k8s.io/Ingress
  fields:
    spec:
      rules: [{http: {paths: [{backend: {service: {name: service}}}]}}]
      defaultBackend: {service: {name: service-2}}
      ingressClassName: ingress-class
      tls: [{secretName: secret}]
    metadata:
      annotations: {cert-manager.io/issuer: issuer, cert-manager.io/cluster-issuer: cluster-issuer}
  needs:
    - /Service service
    - /Service service-2
    - networking.k8s.io/IngressClass ingress-class
    - /Secret secret
    - cert-manager.io/Issuer issuer
    - cert-manager.io/ClusterIssuer cluster-issuer
  provides: [Secret/secret]
- of: /Service
  fields:
    spec: {type: LoadBalancer}
    metadata:
      annotations:
        metallb.io/address-pool: address-pool
        metallb.universe.tf/address-pool: address-pool-2
        service.beta.openshift.io/serving-cert-secret-name: serving-cert
        service.alpha.openshift.io/serving-cert-secret-name: serving-cert-2
  needs:
    - metallb.io/IPAddressPool other/address-pool
    - metallb.io/IPAddressPool other/address-pool-2
  provides: [Secret/serving-cert, Secret/serving-cert-2]
- of: example.com/Database
  fields: {spec: {writeConnectionSecretToRef: {name: write-connection-secret-to, namespace: other}}}
  provides: [Secret/other/write-connection-secret-to]
