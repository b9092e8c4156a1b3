{{- $existing := lookup "v1" "Secret" .Release.Namespace .Values.auth.secretName }}
{{- if and .Values.auth.generate (include "davit.mayOwn" (list . $existing)) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.auth.secretName | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
data:
  basic-auth-user: {{ b64enc .Values.auth.user | quote }}
  basic-auth-password: {{ dig "data" "basic-auth-password" (randAlphaNum 32 | b64enc) $existing | quote }}
{{- end }}
{{- if and (include "davit.viewerSecret" .) (not .Values.dashboard.viewerSecretName) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: davit-viewer
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
data:
  password: {{ lookup "v1" "Secret" .Release.Namespace "davit-viewer" | dig "data" "password" (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
