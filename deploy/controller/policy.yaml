# Refuses Argo CD's automated sync of an app that declares dependencies. The controller starts it when they are ready.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: argocd-dag-hold
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: ["*"]
        resources: [applications]
        operations: [UPDATE]
  matchConditions:
    # A person's sync has a username, as has the controller's.
    - name: starts-an-automated-sync
      expression: >-
        !has(oldObject.operation)
        && object.?operation.?initiatedBy.?automated.orValue(false) == true
        && object.?operation.?initiatedBy.?username.orValue('') == ''
    # Self-heal names resources, and repeats what the last sync applied. That may not be all of the
    # revision after a dry run, or after a person has synced some of the resources.
    - name: is-no-self-heal
      expression: >-
        !object.?operation.?sync.?resources.hasValue()
        || oldObject.?status.?operationState.?operation.?sync.?dryRun.orValue(false) == true
        || (oldObject.?status.?operationState.?operation.?sync.?resources.hasValue()
          && oldObject.?status.?operationState.?operation.?initiatedBy.?automated.orValue(false) != true)
  variables:
    - name: annotations
      expression: object.metadata.?annotations.orValue({})
    - name: declares
      expression: >-
        [
          'argocd-dag/depends-on',
          'argocd-dag/depends-on-labels',
          'argocd.argoproj.io/depends-on',
          'argocd.argoproj.io/dependsOn',
          'argocd-dependency-cmp/depends-on',
          'config.kubernetes.io/depends-on'
        ].exists(key, key in variables.annotations)
    - name: infers
      expression: variables.annotations[?'argocd-dag/infer-apps'].orValue('false').trim().lowerAscii() != 'false'
    - name: exempt
      expression: variables.annotations[?'argocd-dag/hold'].orValue('').trim().lowerAscii() == 'false'
  validations:
    - expression: variables.exempt || !(variables.declares || variables.infers)
      # The controller knows a held app by the first three words.
      message: held by argocd-dag until its dependencies are ready
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: argocd-dag-hold
spec:
  policyName: argocd-dag-hold
  validationActions: [Deny]
  matchResources:
    # Only where a controller watches. Anywhere else an app would be held for ever.
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: argocd}
