# kubectl apply -k k8s. docs/deploy.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
configMapGenerator:
  # Their names never change, so an edit reaches the pods that are running instead of replacing them.
  - name: drover-jobs
    files: [config/drover.yaml]
    options: {disableNameSuffixHash: true}
  - name: drover-routes
    files: [config/routes/failures.xml]
    options: {disableNameSuffixHash: true}
secretGenerator:
  # Copy secrets.example.env to this file, which git ignores.
  - name: drover
    envs: [secrets.env]
    options: {disableNameSuffixHash: true}
