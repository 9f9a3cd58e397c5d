# Examples of src/rules/rows/network.yaml. rows.yaml explains the keys.

- of: gateway.networking.k8s.io/HTTPRoute
  fields:
    spec:
      rules: [{backendRefs: [{name: backend, kind: Service, namespace: other}]}]
      parentRefs: [{name: parent, kind: Gateway, namespace: other}]
  needs: [/Service other/backend, gateway.networking.k8s.io/Gateway other/parent]
- of: gateway.networking.k8s.io/Gateway
  fields:
    spec:
      gatewayClassName: gateway-class
      listeners: [{tls: {certificateRefs: [{name: certificate, kind: Secret, namespace: other}]}}]
    metadata:
      annotations: {cert-manager.io/issuer: issuer, cert-manager.io/cluster-issuer: cluster-issuer}
  needs:
    - gateway.networking.k8s.io/GatewayClass gateway-class
    - /Secret other/certificate
    - cert-manager.io/Issuer issuer
    - cert-manager.io/ClusterIssuer cluster-issuer
  provides: [Secret/certificate]
- of: gateway.networking.k8s.io/GatewayClass
  fields: {spec: {parametersRef: {name: parameters, kind: EnvoyProxy, namespace: other}}}
  needs: [gateway.envoyproxy.io/EnvoyProxy other/parameters]
- of: gateway.networking.k8s.io/BackendTLSPolicy
  fields: {spec: {validation: {caCertificateRefs: [{name: ca-certificate, kind: Secret}]}}}
  needs: [/Secret ca-certificate]
- of: route.openshift.io/Route
  fields: {spec: {to: {name: to}, alternateBackends: [{name: alternate-backends}]}}
  needs: [/Service to, /Service alternate-backends]
- of: projectcontour.io/HTTPProxy
  fields:
    spec:
      routes: [{services: [{name: services}]}]
      tcpproxy: {services: [{name: services-2}]}
      virtualhost: {tls: {secretName: secret}}
      includes: [{name: includes, namespace: other}]
  needs:
    - /Service services
    - /Service services-2
    - /Secret secret
    - projectcontour.io/HTTPProxy other/includes
- of: traefik.io/IngressRoute
  fields: {spec: {tls: {secretName: secret}}}
  needs: [/Secret secret]
- of: networking.istio.io/VirtualService
  fields: {spec: {gateways: [gateways]}}
  needs: [networking.istio.io/Gateway gateways]
- of: networking.istio.io/Gateway
  fields: {spec: {servers: [{tls: {credentialName: credential}}]}}
  needs: [/Secret other/credential]
