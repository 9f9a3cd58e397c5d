# Helm 4 takes only plugins as post-renderers: `helm plugin install` this directory, with argocd-dag on PATH.
apiVersion: v1
type: postrenderer/v1
name: argocd-dag
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: argocd-dag
      args: [render, "-"]
