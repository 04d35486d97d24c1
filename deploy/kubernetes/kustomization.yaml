# Create the Secret flott first, as docs/deployment.md shows. Then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [tables.yaml, jobmanager.yaml, taskmanager.yaml]

# Point these at the registry to which you pushed the images of deploy/docker/Dockerfile.
images:
  - {name: flott, newName: registry.example.com/flott, newTag: devel}
  - {name: flott-bundles, newName: registry.example.com/flott-bundles, newTag: devel}

# The generated name has a hash, so a change to flott.yaml restarts the pods.
configMapGenerator:
  - name: flott
    files: [flott.yaml]
