apiVersion: apps/v1
kind: Deployment
metadata:
  name: public
spec:
  selector:
    matchLabels: {app: public}
  template:
    metadata:
      labels: {app: public}
    spec:
      containers:
        - name: proxy
          image: nginx:1.29
---
apiVersion: v1
kind: Service
metadata:
  name: public
spec:
  selector: {app: public}
  ports:
    - port: 80
