# Values for the argo-cd Helm chart. Put your own image in; see docs/guides/ui.md.
# Helm replaces lists, so merge these three with any that you already have.
server:
  initContainers:
    - name: argocd-dag-extension
      image: argocd-dag
      args: [extension, /extension/extension-argocd-dag.js]
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: argocd-dag-extension, mountPath: /extension}
  volumeMounts:
    # A directory of its own, so that other extensions can have /tmp/extensions.
    - {name: argocd-dag-extension, mountPath: /tmp/extensions/argocd-dag, readOnly: true}
  volumes:
    - {name: argocd-dag-extension, emptyDir: {}}
