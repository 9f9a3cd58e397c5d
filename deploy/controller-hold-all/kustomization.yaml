# deploy/controller, for declarations in the ConfigMap argocd-dag-apps. The policy can't read that, so it refuses the
# automated syncs of all apps, and the controller starts at once those that declare nothing. See docs/guides/controller.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../controller
patches:
  - target: {kind: ValidatingAdmissionPolicy}
    patch: |
      - {op: test, path: /spec/variables/1/name, value: declares}
      - {op: replace, path: /spec/variables/1/expression, value: "true"}
