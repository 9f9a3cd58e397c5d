# There is no `version`: it would become part of the name that Applications must use.
# There is no `discover`: a broad rule would capture every app, and a narrow one would reject apps that name us.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: argocd-dag
spec:
  # Kustomize's exec functions must stay executable. They run only if the operator's build options allow it.
  preserveFileMode: true
  generate:
    command: [argocd-dag, cmp, generate]
  parameters:
    dynamic:
      command: [argocd-dag, cmp, parameters]
