# Examples of src/rules/rows/workloads.yaml. rows.yaml explains the keys.

- of: autoscaling.k8s.io/VerticalPodAutoscaler
  fields: {spec: {targetRef: {name: target, kind: Deployment}}}
  needs: [apps/Deployment target]
- of: keda.sh/ScaledObject
  fields:
    spec:
      scaleTargetRef: {name: scale-target, kind: Deployment}
      triggers: [{authenticationRef: {name: authentication, kind: ClusterTriggerAuthentication}}]
  needs: [apps/Deployment scale-target, keda.sh/ClusterTriggerAuthentication authentication]
- of: keda.sh/TriggerAuthentication
  fields: {spec: {secretTargetRef: [{name: secret-target}]}}
  needs: [/Secret secret-target]
- of: flagger.app/Canary
  fields: {spec: {targetRef: {name: target, kind: Deployment}, service: {name: service}}}
  needs: [apps/Deployment target]
  provides: [Service/service, Service/service-primary, Service/service-canary]
- of: k8s.keycloak.org/Keycloak
  fields:
    spec:
      db: {usernameSecret: {name: username}, passwordSecret: {name: password}}
      http: {tlsSecret: tls}
  needs: [/Secret username, /Secret password, /Secret tls]
  provides: [Service/x-service, Secret/x-initial-admin]
- of: k8s.keycloak.org/KeycloakRealmImport
  fields: {spec: {keycloakCRName: keycloak-crname}}
  needs: [k8s.keycloak.org/Keycloak keycloak-crname]
- of: serving.knative.dev/Service
  provides: [Service/x]
- of: eventing.knative.dev/Trigger
  fields: {spec: {broker: broker}}
  needs: [eventing.knative.dev/Broker broker]
- of: serving.kserve.io/InferenceService
  fields: {spec: {predictor: {model: {runtime: runtime}, serviceAccountName: service-account}}}
  needs:
    - serving.kserve.io/ServingRuntime runtime
    - serving.kserve.io/ClusterServingRuntime runtime
    - /ServiceAccount service-account
- of: kubevirt.io/VirtualMachine
  fields:
    spec:
      template:
        spec:
          volumes:
            - dataVolume: {name: data-volume}
              cloudInitNoCloud: {secretRef: {name: cloud-init-no-cloud}}
  needs: [cdi.kubevirt.io/DataVolume data-volume, /Secret cloud-init-no-cloud]
- of: flink.apache.org/FlinkDeployment
  fields: {spec: {serviceAccount: service-account}}
  needs: [/ServiceAccount service-account]
  provides: [Service/x-rest]
- of: sparkoperator.k8s.io/SparkApplication
  fields: {spec: {driver: {serviceAccount: service-account}}}
  needs: [/ServiceAccount service-account]
