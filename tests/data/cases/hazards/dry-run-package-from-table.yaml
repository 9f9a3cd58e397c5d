# Only the table of packages says that this operator brings `bitnami.com`.
# run: -n shop
# expect: warning unknown-kind SealedSecret
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: sealed-secrets}
spec: {name: sealed-secrets-operator-helm}
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: password}
