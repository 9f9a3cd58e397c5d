# A merge patch for the ArgoCD resource of the Argo CD Operator or OpenShift GitOps. Put your own image in; see
# docs/guides/ui.md. A merge replaces lists, so add what these three already have.
spec:
  server:
    initContainers:
      - name: argocd-dag-extension
        image: argocd-dag
        args: [extension, /extension/extension-argocd-dag.js]
        # No `runAsUser`: OpenShift refuses any but the one that it gives the pod.
        securityContext:
          runAsNonRoot: true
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
