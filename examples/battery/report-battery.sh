#!/bin/sh
# Run on a battery-powered node, with a kubeconfig that may patch it. The node's share of the calls
# follows its charge, and at the reserve it gets none. No pod restarts.
#
#   report-battery.sh NODE
set -eu

node=$1
capacity_file=${CAPACITY_FILE:-/sys/class/power_supply/BAT0/capacity}
reserve=${RESERVE_PERCENT:-20}
reported=

while :; do
  charge=$(cat "$capacity_file")
  weight=$((charge > reserve ? (charge - reserve) * 100 / (100 - reserve) : 0))
  if [ "$weight" != "$reported" ] &&
    kubectl annotate node "$node" --overwrite "davit.dev/weight=$weight"; then
    reported=$weight
  fi
  sleep "${INTERVAL_SECONDS:-30}"
done
