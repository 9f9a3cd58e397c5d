# Scraping and alerts for the controller, for the Prometheus Operator; see docs/guides/controller.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
resources:
  - monitor.yaml
  - rules.yaml
