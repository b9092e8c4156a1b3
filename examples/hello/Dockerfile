FROM busybox:1.37
COPY --from=localhost/davit:dev /usr/local/bin/davit-watchdog /usr/local/bin/
WORKDIR /function
COPY hello.sh .
USER 65532
ENTRYPOINT ["davit-watchdog"]
