# A JSON patch, because a strategic merge would put the sidecar first and make it the default of `kubectl logs`.
- op: add
  path: /spec/template/spec/containers/-
  value:
    name: argocd-dag
    image: argocd-dag
    command: [/var/run/argocd/argocd-cmp-server]
    # The operator's choices for Argo CD's own rendering hold for the plugin too.
    env:
      - name: ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS
        valueFrom:
          configMapKeyRef: {name: argocd-cm, key: kustomize.buildOptions, optional: true}
      - name: ARGOCD_DAG_HELM_VALUES_FILE_SCHEMES
        valueFrom:
          configMapKeyRef: {name: argocd-cm, key: helm.valuesFileSchemes, optional: true}
      - name: ARGOCD_DAG_HELM_ENABLE
        valueFrom:
          configMapKeyRef: {name: argocd-cm, key: helm.enable, optional: true}
      - name: ARGOCD_DAG_KUSTOMIZE_ENABLE
        valueFrom:
          configMapKeyRef: {name: argocd-cm, key: kustomize.enable, optional: true}
      - name: ARGOCD_DAG_JSONNET_ENABLE
        valueFrom:
          configMapKeyRef: {name: argocd-cm, key: jsonnet.enable, optional: true}
    securityContext:
      runAsNonRoot: true
      runAsUser: 999
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    volumeMounts:
      - {name: var-files, mountPath: /var/run/argocd}
      - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
      # Not the repo-server's own /tmp, which holds every repository.
      - {name: argocd-dag-tmp, mountPath: /tmp}
- op: add
  path: /spec/template/spec/volumes/-
  value: {name: argocd-dag-tmp, emptyDir: {}}
