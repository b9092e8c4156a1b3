# The real metrics-server, with more rights than it needs, as this cluster is thrown away.
apiVersion: v1
kind: ServiceAccount
metadata: {name: metrics-server, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metrics-server}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: metrics-server, namespace: kube-system}]
---
apiVersion: v1
kind: Pod
metadata: {name: metrics-server, namespace: kube-system, labels: {app: metrics-server}}
spec:
  serviceAccountName: metrics-server
  terminationGracePeriodSeconds: 1
  containers:
    - name: metrics-server
      image: localhost/metrics-server:1
      args:
        - --cert-dir=/tmp
        - --secure-port=4443
        - --metric-resolution=10s
        - --kubelet-request-timeout=5s
        - --kubelet-insecure-tls
        - --kubelet-preferred-address-types=InternalIP
---
apiVersion: v1
kind: Service
metadata: {name: metrics-server, namespace: kube-system}
spec:
  selector: {app: metrics-server}
  ports: [{port: 443, targetPort: 4443}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec:
  service: {name: metrics-server, namespace: kube-system}
  group: metrics.k8s.io
  version: v1beta1
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100
