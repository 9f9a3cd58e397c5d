# An app of apps: 16 Applications in 10 hand-written waves, each of which also says what it really needs.
# The durations are made up, not measured. Compare:
#
#   argocd-dag plan examples/platform
#   argocd-dag plan examples/platform --existing-waves replace
#   argocd-dag plan examples/platform --existing-waves replace --schedule fastest
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: namespaces
  namespace: argocd
  annotations:
    argocd-dag/takes: 5s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: namespaces}
  destination: {name: in-cluster, namespace: namespaces}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: storage
  namespace: argocd
  annotations:
    argocd-dag/takes: 10s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: storage}
  destination: {name: in-cluster, namespace: storage}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cert-manager
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "10"
    argocd-dag/depends-on: namespaces
    argocd-dag/takes: 30s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: cert-manager}
  destination: {name: in-cluster, namespace: cert-manager}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: external-secrets
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "20"
    argocd-dag/depends-on: cert-manager
    argocd-dag/takes: 25s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: external-secrets}
  destination: {name: in-cluster, namespace: external-secrets}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ingress
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "20"
    argocd-dag/depends-on: cert-manager
    argocd-dag/takes: 45s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: ingress}
  destination: {name: in-cluster, namespace: ingress}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: external-dns
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "30"
    argocd-dag/depends-on: external-secrets
    argocd-dag/takes: 15s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: external-dns}
  destination: {name: in-cluster, namespace: external-dns}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: postgres-operator
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "30"
    argocd-dag/depends-on: namespaces
    argocd-dag/takes: 20s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: postgres-operator}
  destination: {name: in-cluster, namespace: postgres-operator}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: kafka-operator
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "30"
    argocd-dag/depends-on: namespaces
    argocd-dag/takes: 25s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: kafka-operator}
  destination: {name: in-cluster, namespace: kafka-operator}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: prometheus
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "40"
    argocd-dag/depends-on: storage
    argocd-dag/takes: 120s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: prometheus}
  destination: {name: in-cluster, namespace: prometheus}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: loki
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "50"
    argocd-dag/depends-on: storage
    argocd-dag/takes: 100s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: loki}
  destination: {name: in-cluster, namespace: loki}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: registry
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "50"
    argocd-dag/depends-on: ingress, storage
    argocd-dag/takes: 140s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: registry}
  destination: {name: in-cluster, namespace: registry}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: postgres
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "60"
    argocd-dag/depends-on: postgres-operator, storage
    argocd-dag/takes: 130s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: postgres}
  destination: {name: in-cluster, namespace: postgres}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: kafka
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "70"
    argocd-dag/depends-on: kafka-operator, storage
    argocd-dag/takes: 150s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: kafka}
  destination: {name: in-cluster, namespace: kafka}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: keycloak
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "80"
    argocd-dag/depends-on: postgres, ingress, external-secrets
    argocd-dag/takes: 60s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: keycloak}
  destination: {name: in-cluster, namespace: keycloak}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: grafana
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "90"
    argocd-dag/depends-on: prometheus, loki, keycloak
    argocd-dag/takes: 20s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: grafana}
  destination: {name: in-cluster, namespace: grafana}
  syncPolicy: {automated: {}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "90"
    argocd-dag/depends-on: kafka, keycloak
    argocd-dag/takes: 45s
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: shop}
  destination: {name: in-cluster, namespace: shop}
  syncPolicy: {automated: {}}
