{{/* The brokers' values by name, with the chart's own NATS filled in. */}}
{{- define "davit.brokers" -}}
{{- $nats := .Values.nats }}
{{- if and $nats.enabled $nats.url }}
{{- fail "set nats.enabled or nats.url, not both" }}
{{- else if $nats.enabled }}
{{- $nats = dict "url" (printf "nats://davit-nats.%s:4222" .Release.Namespace) "replicas" 1 "user" "davit" "passwordSecret" "davit-nats" }}
{{- end }}
{{- dict "nats" $nats "kafka" .Values.kafka "mqtt" .Values.mqtt | toYaml }}
{{- end }}

{{- define "davit.queueArgs" -}}
{{- $brokers := include "davit.brokers" . | fromYaml }}
- --queue-max-calls={{ int .Values.queue.maxCalls }}
- --queue-max-body={{ int .Values.queue.maxBodyBytes }}
- --queue-parallelism={{ int .Values.queue.parallelism }}
{{- range $name, $count := .Values.queue.limits }}
- {{ printf "--queue-limit=%s=%d" $name (int $count) | quote }}
{{- end }}
{{- range .Values.queue.callbackAllow }}
- {{ print "--callback-allow=" . | quote }}
{{- end }}
{{- if $brokers.nats.url }}
- --nats-replicas={{ int $brokers.nats.replicas }}
{{- end }}
{{- with .Values.kafka.brokers }}
- {{ print "--kafka-brokers=" (join "," .) | quote }}
- --kafka-tls={{ $.Values.kafka.tls }}
- {{ print "--kafka-sasl=" $.Values.kafka.sasl | quote }}
{{- end }}
{{- range $name, $broker := $brokers }}
{{- with $broker.url }}
- {{ printf "--%s-url=%s" $name . | quote }}
{{- end }}
{{- with $broker.user }}
- {{ printf "--%s-user=%s" $name . | quote }}
{{- end }}
{{- if $broker.passwordSecret }}
- --{{ $name }}-password-file=/var/run/davit/{{ $name }}-password/password
{{- end }}
{{- if $broker.caSecret }}
- --{{ $name }}-ca=/var/run/davit/{{ $name }}-ca/ca.crt
{{- end }}
{{- end }}
{{- end }}
