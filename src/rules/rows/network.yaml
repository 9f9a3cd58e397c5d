# An HTTPRoute or GRPCRoute is Degraded without its Service, and Progressing without its Gateway.
- of:
    - gateway.networking.k8s.io/HTTPRoute
    - gateway.networking.k8s.io/GRPCRoute
    - gateway.networking.k8s.io/TCPRoute
    - gateway.networking.k8s.io/TLSRoute
    - gateway.networking.k8s.io/UDPRoute
  needs:
    - rule: route-backend
      kind: Service
      kind-from: "{spec.rules.backendRefs.kind}"
      name: "{spec.rules.backendRefs.name}"
      namespace: "{spec.rules.backendRefs.namespace}"
      behind: harmless
      if-unmet: go-last
    - rule: route-parent
      kind: gateway.networking.k8s.io/Gateway
      kind-from: "{spec.parentRefs.kind}"
      name: "{spec.parentRefs.name}"
      namespace: "{spec.parentRefs.namespace}"
# A listener is Degraded without its Secret, and an HTTP-01 challenge comes through the Gateway.
- of: gateway.networking.k8s.io/Gateway
  needs:
    - rule: route-parent
      kind: gateway.networking.k8s.io/GatewayClass
      name: "{spec.gatewayClassName}"
    - kind: Secret
      kind-from: "{spec.listeners.tls.certificateRefs.kind}"
      name: "{spec.listeners.tls.certificateRefs.name}"
      namespace: "{spec.listeners.tls.certificateRefs.namespace}"
      mutual: true
    - {kind: cert-manager.io/Issuer, name: "{metadata.annotations['cert-manager.io/issuer']}"}
    - kind: cert-manager.io/ClusterIssuer
      name: "{metadata.annotations['cert-manager.io/cluster-issuer']}"
  provides:
    - kind: Secret
      name: "{spec.listeners.tls.certificateRefs.name}"
      when: metadata.annotations['cert-manager.io/issuer']
    - kind: Secret
      name: "{spec.listeners.tls.certificateRefs.name}"
      when: metadata.annotations['cert-manager.io/cluster-issuer']
- of: gateway.networking.k8s.io/GatewayClass
  needs:
    kind: "*"
    kind-from: "{spec.parametersRef.kind}"
    name: "{spec.parametersRef.name}"
    namespace: "{spec.parametersRef.namespace}"
- of: gateway.networking.k8s.io/BackendTLSPolicy
  needs:
    kind: [ConfigMap, Secret]
    kind-from: "{spec.validation.caCertificateRefs.kind}"
    name: "{spec.validation.caCertificateRefs.name}"

# It is admitted without its Services.
- of: route.openshift.io/Route
  needs:
    rule: route-backend
    kind: Service
    name: ["{spec.to.name}", "{spec.alternateBackends.name}"]
    behind: harmless
    if-broken: harmless
    if-unmet: go-last

- of: projectcontour.io/HTTPProxy
  needs:
    - rule: route-backend
      kind: Service
      name: ["{spec.routes.services.name}", "{spec.tcpproxy.services.name}"]
      behind: harmless
      if-unmet: go-last
    - {kind: Secret, name: "{spec.virtualhost.tls.secretName}", mutual: true}
    # The one that is included is an orphan, and so Degraded, until this one is there.
    - kind: projectcontour.io/HTTPProxy
      name: "{spec.includes.name}"
      namespace: "{spec.includes.namespace}"
      mutual: true
      if-broken: harmless

- of: [traefik.io/IngressRoute, traefik.containo.us/IngressRoute]
  needs: {kind: Secret, name: "{spec.tls.secretName}", mutual: true}
- of: networking.istio.io/VirtualService
  needs: {rule: route-parent, kind: networking.istio.io/Gateway, name: "{spec.gateways}"}
# The Secret is in the namespace of the gateway's pods.
- of: networking.istio.io/Gateway
  needs: {kind: Secret, name: "{spec.servers.tls.credentialName}", namespace: "*", mutual: true}
