# Not a hook: it runs once, again whenever it changes, and the sync doesn't wait for it.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: reindex-
  annotations:
    argocd-dag/last: "true"
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: reindex, image: "busybox:1.37", command: [echo, schema 7]}
