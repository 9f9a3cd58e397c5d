apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  # A slow start, so that there is time to see other apps wait.
  minReadySeconds: 15
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: nginx:1.28
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app: api}
  ports:
    - port: 80
