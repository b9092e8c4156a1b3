# Camel on the JVM, for the Integrations that Davit's own engine does not cover (--camel-image).
#   docker build --build-arg CAMEL_VERSION=4.18.0 --tag camel images/camel
# The default is the last long-term line that reads routes in Groovy. Otherwise, take 4.18.
FROM debian:12 AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates maven
ARG CAMEL_VERSION=4.8.0
# The catalog is not released with every patch of Camel.
ARG KAMELETS_VERSION=$CAMEL_VERSION
COPY pom.xml /src/
RUN case $CAMEL_VERSION in 4.8.*) profile=-Pcamel-4.8 ;; *) profile= ;; esac && \
    mvn --batch-mode --file /src/pom.xml $profile -Doutput=/built \
      -Dcamel.version=$CAMEL_VERSION -Dkamelets.version=$KAMELETS_VERSION package

FROM debian:12-slim
# Debian's runtime includes the compiler module, which Java sources need.
RUN apt-get update && apt-get install --yes --no-install-recommends openjdk-17-jre-headless && \
    rm -r /var/lib/apt/lists/* && \
    useradd --uid 1000 --home-dir /deployments camel && install -d -m 777 /deployments
COPY --from=build /built/lib /opt/camel/lib
COPY bin /opt/camel/bin
COPY conf /opt/camel/conf
USER 1000:1000
WORKDIR /deployments
EXPOSE 8080
ENTRYPOINT ["/opt/camel/bin/run"]
