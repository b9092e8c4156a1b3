metadata:
  labels:
    faas_function: f
    team: x
  annotations:
    prometheus.io.scrape: "false"
spec:
  containers:
  - name: f
    image: i:1
    ports:
    - name: http
      containerPort: 8080
      protocol: TCP
    env:
    - name: OPENFAAS_NAME
      value: f
    - name: a
      value: "1"
    - name: b
      value: "2"
    - name: fprocess
      value: run
    resources:
      limits:
        memory: 64Mi
    livenessProbe:
      httpGet:
        path: /_/health
        port: 8080
      initialDelaySeconds: 2
      periodSeconds: 2
      timeoutSeconds: 1
      successThreshold: 1
      failureThreshold: 3
    readinessProbe:
      httpGet:
        path: /_/health
        port: 8080
        httpHeaders:
        - name: X-Davit-Probe
          value: ready
      initialDelaySeconds: 0
      periodSeconds: 1
      timeoutSeconds: 1
      successThreshold: 1
      failureThreshold: 3
    lifecycle:
      preStop:
        sleep:
          seconds: 3
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
    volumeMounts:
    - name: temp
      mountPath: /tmp
    - name: f-projected-secrets
      mountPath: /var/openfaas/secrets
      readOnly: true
    imagePullPolicy: Always
  volumes:
  - name: temp
    emptyDir: {}
  - name: f-projected-secrets
    projected:
      sources:
      - secret:
          name: s
  restartPolicy: Always
  dnsPolicy: ClusterFirst
  enableServiceLinks: false
  terminationGracePeriodSeconds: 65
  automountServiceAccountToken: false
  nodeSelector:
    disk: ssd
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - key: spot
            operator: DoesNotExist
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          topologyKey: topology.kubernetes.io/zone
          labelSelector:
            matchLabels:
              faas_function: f
          matchLabelKeys:
          - pod-template-hash
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        faas_function: f
    matchLabelKeys:
    - pod-template-hash
    nodeTaintsPolicy: Honor
