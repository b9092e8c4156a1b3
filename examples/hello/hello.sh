#!/bin/sh
# The request's body is standard input, and the reply is standard output.
name=$(cat)
printf '%s, %s!\n' "${greeting:-Hello}" "${name:-world}"
