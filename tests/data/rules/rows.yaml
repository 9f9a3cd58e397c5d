# With the files beside it, an example of each built-in row. src/waves/rule_tests.rs runs them.
#
#   of        the object, which is called `x` and is in the namespace `app`
#   fields    the rest of it
#   needs     all that it names, as `group/Kind [namespace/]name`
#   provides  all that its controller makes, as `Kind/[namespace/]name`

- of: bitnami.com/SealedSecret
  provides: [Secret/x]
- of: external-secrets.io/ExternalSecret
  fields: {spec: {secretStoreRef: {name: vault}}}
  needs: [external-secrets.io/SecretStore vault]
  provides: [Secret/x]
- of: external-secrets.io/ExternalSecret
  fields:
    spec:
      target: {name: login}
      dataFrom: [{sourceRef: {storeRef: {kind: ClusterSecretStore, name: shared}}}]
      data: [{secretKey: a}, {sourceRef: {storeRef: {name: own}}}]
  needs: [external-secrets.io/ClusterSecretStore shared, external-secrets.io/SecretStore own]
  provides: [Secret/login]
- of: kubernetes-client.io/ExternalSecret
  provides: [Secret/x]
- of: cert-manager.io/Certificate
  fields: {spec: {secretName: tls, issuerRef: {kind: AWSPCAIssuer, name: aws}}}
  needs: [awspca.cert-manager.io/AWSPCAIssuer aws]
  provides: [Secret/tls]
- of: onepassword.com/OnePasswordItem
  provides: [Secret/x]
- of: /PersistentVolumeClaim
  fields: {spec: {volumeName: disk}}
  needs: [/PersistentVolume disk]
- of: rbac.authorization.k8s.io/RoleBinding
  fields: {roleRef: {kind: ClusterRole, name: view}}
  needs: [rbac.authorization.k8s.io/ClusterRole view]
- of: autoscaling/HorizontalPodAutoscaler
  fields: {spec: {scaleTargetRef: {kind: Rollout, name: web}}}
  needs: [argoproj.io/Rollout web]
- of: keda.sh/ScaledObject
  fields: {spec: {scaleTargetRef: {name: web}}}
  needs: [apps/Deployment web]
- of: autoscaling.k8s.io/VerticalPodAutoscaler
  fields: {spec: {targetRef: {kind: StatefulSet, name: db}}}
  needs: [apps/StatefulSet db]
- of: apiregistration.k8s.io/APIService
  fields: {spec: {service: {namespace: system, name: metrics}}}
  needs: [/Service system/metrics]
- of: networking.k8s.io/Ingress
  fields:
    spec:
      ingressClassName: nginx
      defaultBackend: {service: {name: fallback}}
      rules: [{http: {paths: [{backend: {service: {name: web}}}, {backend: {service: {name: api}}}]}}]
  needs: [/Service web, /Service api, /Service fallback, networking.k8s.io/IngressClass nginx]
- of: route.openshift.io/Route
  fields: {spec: {to: {name: blue}, alternateBackends: [{name: green}]}}
  needs: [/Service blue, /Service green]
- of: gateway.networking.k8s.io/HTTPRoute
  fields:
    spec:
      parentRefs: [{name: edge, namespace: infra}]
      rules: [{backendRefs: [{name: web}, {name: api, namespace: other}, {kind: Bucket, name: b}]}]
  needs: [/Service web, /Service other/api, gateway.networking.k8s.io/Gateway infra/edge]
- of: gateway.networking.k8s.io/Gateway
  fields: {spec: {gatewayClassName: envoy}}
  needs: [gateway.networking.k8s.io/GatewayClass envoy]
- of: constraints.gatekeeper.sh/NeedsOwner
  needs: [templates.gatekeeper.sh/ConstraintTemplate needsowner]
- of: argoproj.io/Application
  fields: {spec: {project: shop}}
  needs: [argoproj.io/AppProject argocd/shop]
- of: operators.coreos.com/Subscription
  fields: {spec: {source: community, sourceNamespace: olm}}
  needs: [operators.coreos.com/OperatorGroup any, operators.coreos.com/CatalogSource olm/community]
