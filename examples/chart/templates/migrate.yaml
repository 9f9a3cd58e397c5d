apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations:
    # An id is the same in every release, so a reference to it needs no template.
    argocd-dag/id: migrate
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - {name: migrate, image: {{ .Values.image | quote }}, command: ["true"]}
