{{- if .Values.nats.enabled }}
{{- $labels := dict "app.kubernetes.io/name" "davit-nats" "app.kubernetes.io/instance" .Release.Name }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace "davit-nats" }}
{{- if and .Values.auth.generate (include "davit.mayOwn" (list . $existing)) }}
apiVersion: v1
kind: Secret
metadata:
  name: davit-nats
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
data:
  # NATS would read a password that begins with a digit as a number.
  password: {{ dig "data" "password" (randAlpha 32 | b64enc) $existing | quote }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: davit-nats
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
data:
  nats.conf: |
    port: 4222
    authorization { user: davit, password: $PASSWORD }
    jetstream { store_dir: /data{{ with .Values.nats.syncInterval }}, sync_interval: {{ . }}{{ end }} }
---
apiVersion: v1
kind: Service
metadata:
  name: davit-nats
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  selector: {{ toJson $labels }}
  ports: [{name: nats, port: 4222}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: davit-nats
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  serviceName: davit-nats
  replicas: 1
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nats
          image: {{ .Values.nats.image | quote }}
          args: [--config, /etc/davit-nats/nats.conf]
          env:
            - name: PASSWORD
              valueFrom: {secretKeyRef: {name: davit-nats, key: password}}
          ports: [{name: nats, containerPort: 4222}]
          readinessProbe:
            tcpSocket: {port: nats}
            periodSeconds: 2
          resources: {{ toJson .Values.nats.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/davit-nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: settings
          configMap: {name: davit-nats}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.nats.storage | quote }}}
{{- end }}
