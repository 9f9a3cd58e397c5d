# A database, its migration, and an API that needs both. The docs site needs nothing and is left alone.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - {name: db, image: "postgres:17", env: [{name: POSTGRES_HOST_AUTH_METHOD, value: trust}]}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: db}
  ports: [{port: 5432}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd-dag/depends-on: StatefulSet/db
    # A Job can't be changed, so each sync makes it anew. The migration is safe to run twice.
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: migrate
          image: postgres:17
          command: [psql, -h, db, -U, postgres, -c, create table if not exists orders (id int)]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    argocd-dag/depends-on: Job/migrate
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - {name: api, image: "nginx:1.29"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: docs
spec:
  selector:
    matchLabels: {app: docs}
  template:
    metadata:
      labels: {app: docs}
    spec:
      containers:
        - {name: docs, image: "nginx:1.29"}
