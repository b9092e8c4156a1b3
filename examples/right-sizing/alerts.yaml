# Prometheus rules. For the Prometheus Operator, put `groups` under a PrometheusRule's `spec`.
groups:
  - name: right-sizing
    rules:
      - alert: NamespaceRequestsFarTooMuch
        # Over half is wasted, and that is at least a core or 2 GiB.
        expr: |
          sum by (owner_namespace, resource) (davit_sizing_waste{confidence!="low"})
            / sum by (owner_namespace, resource) (davit_sizing_requested{confidence!="low"}) > 0.5
          and (
            sum by (owner_namespace, resource) (davit_sizing_waste{confidence!="low", resource="cpu"}) > 1
            or
            sum by (owner_namespace, resource) (davit_sizing_waste{confidence!="low", resource="memory"}) > 2^31
          )
        for: 6h
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.owner_namespace }} does not need {{ $value | humanizePercentage }} of the
            {{ $labels.resource }} that it requests. See: davit rightsize -n {{ $labels.owner_namespace }}
      - alert: ContainerIsShortOfMemory
        expr: |
          davit_sizing_shortfall{confidence!="low", resource="memory"} > 0.25 * davit_sizing_requested
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.owner_container }} of {{ $labels.owner_kind }} {{ $labels.owner_name }} in
            {{ $labels.owner_namespace }} needs more memory than it requests.
