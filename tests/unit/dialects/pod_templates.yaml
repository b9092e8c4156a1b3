# The pods of integrations.yaml. A change here restarts every Integration at the next upgrade.
metadata:
  labels: {camel.apache.org/integration: native}
  annotations: {kubectl.kubernetes.io/default-container: integration, team: a}
spec:
  containers:
  - ports:
    - {name: http, containerPort: 8080, protocol: TCP}
    name: integration
    image: davit:1
    imagePullPolicy: IfNotPresent
    env:
    - {name: A, value: '1'}
    - {name: CAMEL_K_DIGEST, value: v488fea4ce3e8a2aa}
    - {name: CAMEL_K_CONF, value: /etc/camel/application.properties}
    - {name: CAMEL_K_CONF_D, value: /etc/camel/conf.d}
    - {name: CAMEL_K_INTEGRATION, value: native}
    - {name: CAMEL_K_MOUNT_PATH_CONFIGMAPS, value: /etc/camel/conf.d/_configmaps}
    - {name: CAMEL_K_MOUNT_PATH_SECRETS, value: /etc/camel/conf.d/_secrets}
    - name: NAMESPACE
      valueFrom:
        fieldRef: {fieldPath: metadata.namespace}
    - name: POD_NAME
      valueFrom:
        fieldRef: {fieldPath: metadata.name}
    - {name: CLASSPATH, value: /data}
    resources:
      requests: {cpu: 125m, memory: 128Mi}
      limits: {cpu: 500m, memory: 512Mi}
    securityContext:
      seccompProfile: {type: RuntimeDefault}
      allowPrivilegeEscalation: false
      capabilities:
        drop: [ALL]
    terminationMessagePolicy: FallbackToLogsOnError
    args: [route, run, --home=/etc/camel, '--listen=:8080', '--health-listen=:9876']
    workingDir: /tmp
    readinessProbe:
      httpGet: {path: /observe/health/ready, port: 9876, scheme: HTTP}
      periodSeconds: 2
    lifecycle:
      preStop:
        sleep: {seconds: 3}
    volumeMounts:
    - {name: i-files, mountPath: /etc/camel/application.properties, subPath: 000-application-properties,
      readOnly: true}
    - {name: i-files, mountPath: /etc/camel/conf.d/user.properties, subPath: 001-user-properties, readOnly: true}
    - {name: i-files, mountPath: /etc/camel/sources/camel-k-embedded-flow.yaml, subPath: 002-camel-k-embedded-flow-yaml,
      readOnly: true}
    - {name: login, mountPath: /etc/camel/conf.d/_secrets/login, readOnly: true}
    - {name: data, mountPath: /data, readOnly: true}
  volumes:
  - name: i-files
    configMap: {name: native-files-2b3100d1a3}
  - name: login
    secret:
      secretName: login
      items:
      - {key: token, path: token}
  - name: data
    configMap: {name: data}
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 50
  securityContext:
    runAsUser: 1000
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          topologyKey: topology.kubernetes.io/zone
          labelSelector:
            matchLabels: {camel.apache.org/integration: native}
          matchLabelKeys: [pod-template-hash]
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {camel.apache.org/integration: native}
    matchLabelKeys: [pod-template-hash]
    nodeTaintsPolicy: Honor
---
metadata:
  labels: {camel.apache.org/integration: jvm}
  annotations: {kubectl.kubernetes.io/default-container: integration}
spec:
  containers:
  - name: integration
    image: camel:1
    imagePullPolicy: IfNotPresent
    env:
    - {name: CAMEL_K_DIGEST, value: vc827f2f8f2ad1a32}
    - {name: CAMEL_K_CONF, value: /etc/camel/application.properties}
    - {name: CAMEL_K_CONF_D, value: /etc/camel/conf.d}
    - {name: CAMEL_K_INTEGRATION, value: jvm}
    - {name: CAMEL_K_MOUNT_PATH_CONFIGMAPS, value: /etc/camel/conf.d/_configmaps}
    - {name: CAMEL_K_MOUNT_PATH_SECRETS, value: /etc/camel/conf.d/_secrets}
    - name: NAMESPACE
      valueFrom:
        fieldRef: {fieldPath: metadata.namespace}
    - name: POD_NAME
      valueFrom:
        fieldRef: {fieldPath: metadata.name}
    - {name: JAVA_TOOL_OPTIONS, value: -Da=b}
    resources:
      requests: {cpu: 125m, memory: 128Mi}
      limits: {cpu: 500m, memory: 512Mi}
    securityContext:
      seccompProfile: {type: RuntimeDefault}
      allowPrivilegeEscalation: false
      capabilities:
        drop: [ALL]
    terminationMessagePolicy: FallbackToLogsOnError
    livenessProbe:
      httpGet: {path: /q/health/live, port: 8080, scheme: HTTP}
    readinessProbe:
      httpGet: {path: /q/health/ready, port: 8080, scheme: HTTP}
    startupProbe:
      httpGet: {path: /q/health, port: 8080, scheme: HTTP}
      failureThreshold: 30
    volumeMounts:
    - {name: i-files, mountPath: /etc/camel/application.properties, subPath: 000-application-properties,
      readOnly: true}
    - {name: i-files, mountPath: /etc/camel/sources/r.groovy, subPath: 001-r-groovy, readOnly: true}
  volumes:
  - name: i-files
    configMap: {name: jvm-files-0b84c682d7}
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 50
  securityContext:
    runAsUser: 1000
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          topologyKey: topology.kubernetes.io/zone
          labelSelector:
            matchLabels: {camel.apache.org/integration: jvm}
          matchLabelKeys: [pod-template-hash]
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {camel.apache.org/integration: jvm}
    matchLabelKeys: [pod-template-hash]
    nodeTaintsPolicy: Honor
---
metadata:
  labels: {camel.apache.org/integration: image}
  annotations: {kubectl.kubernetes.io/default-container: integration}
spec:
  containers:
  - ports:
    - {name: http, containerPort: 8080, protocol: TCP}
    name: integration
    image: own:1
    imagePullPolicy: IfNotPresent
    env:
    - {name: CAMEL_K_DIGEST, value: v49868a53a4d6cef5}
    - {name: CAMEL_K_CONF, value: /etc/camel/application.properties}
    - {name: CAMEL_K_CONF_D, value: /etc/camel/conf.d}
    - {name: CAMEL_K_INTEGRATION, value: image}
    - {name: CAMEL_K_MOUNT_PATH_CONFIGMAPS, value: /etc/camel/conf.d/_configmaps}
    - {name: CAMEL_K_MOUNT_PATH_SECRETS, value: /etc/camel/conf.d/_secrets}
    - {name: QUARKUS_CONFIG_LOCATIONS, value: /etc/camel/conf.d/user.properties}
    - name: NAMESPACE
      valueFrom:
        fieldRef: {fieldPath: metadata.namespace}
    - name: POD_NAME
      valueFrom:
        fieldRef: {fieldPath: metadata.name}
    resources:
      requests: {cpu: 125m, memory: 128Mi}
      limits: {cpu: 500m, memory: 512Mi}
    securityContext:
      seccompProfile: {type: RuntimeDefault}
      allowPrivilegeEscalation: false
      capabilities:
        drop: [ALL]
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - {name: i-files, mountPath: /etc/camel/conf.d/user.properties, subPath: 000-user-properties, readOnly: true}
  volumes:
  - name: i-files
    configMap: {name: image-files-d6d9374b7f}
  serviceAccountName: own
  terminationGracePeriodSeconds: 50
  securityContext:
    runAsUser: 1000
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          topologyKey: topology.kubernetes.io/zone
          labelSelector:
            matchLabels: {camel.apache.org/integration: image}
          matchLabelKeys: [pod-template-hash]
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {camel.apache.org/integration: image}
    matchLabelKeys: [pod-template-hash]
    nodeTaintsPolicy: Honor
