# Nothing of this app is applied until cert-manager's Application is Synced and Healthy. They need no common parent.
wait-for:
  - Application/argocd/cert-manager
gate-timeout: 15m
