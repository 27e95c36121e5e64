apiVersion: v1
kind: Service
metadata:
  name: drover
spec:
  selector: {app.kubernetes.io/name: drover}
  # A login is known to one replica.
  sessionAffinity: ClientIP
  ports:
    - {name: console, port: 8080, targetPort: console}
