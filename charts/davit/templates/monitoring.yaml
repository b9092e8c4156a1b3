{{- if .Values.serviceMonitor.enabled }}
{{- $component := dict "app.kubernetes.io/component" "metrics" }}
# Apart from the gateway's Service, which may be open to the world.
apiVersion: v1
kind: Service
metadata:
  name: davit-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (include "davit.labels" . | fromYaml) $component | toJson }}
spec:
  clusterIP: None
  selector: {{- include "davit.selector" . | nindent 4 }}
  ports: [{name: metrics, port: 8082, targetPort: metrics}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: davit
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (include "davit.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{ merge (include "davit.selector" . | fromYaml) $component | toJson }}
  endpoints: [{port: metrics, interval: {{ quote .Values.serviceMonitor.interval }}}]
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: davit-grafana
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (include "davit.labels" . | fromYaml) .Values.grafanaDashboard.labels | toJson }}
data:
  davit.json: {{ .Files.Get "grafana.json" | toJson }}
{{- end }}
