{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: davit
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "davit.selector" . | nindent 6 }}
{{- end }}
