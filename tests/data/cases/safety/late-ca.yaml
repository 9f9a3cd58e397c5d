# Until the PostSync Job gives it a caBundle, the webhook rejects every Ingress.
# expect: ValidatingWebhookConfiguration/admission >= Ingress/web
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, annotations: {argocd-dag/depends-on: ConfigMap/first}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: admission}
webhooks:
  - rules: [{apiGroups: [networking.k8s.io], resources: [ingresses], operations: [CREATE]}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: patch, annotations: {helm.sh/hook: post-install}}
spec: {template: {spec: {containers: [{name: c, image: i, args: [--webhook-name=admission]}]}}}
