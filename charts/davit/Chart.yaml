apiVersion: v2
name: davit
description: Serverless functions on Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
# Native preStop.sleep is on from 1.30, and matchLabelKeys in pod affinity from 1.31.
kubeVersion: ">=1.31.0-0"
