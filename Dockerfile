# The local cluster builds the same programs without Docker: keep Images.java in step.
ARG BASE=docker.io/library/debian:13-slim

FROM --platform=linux/amd64 ${BASE} AS gvisor
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates gcc golang-go libc6-dev \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY pins.txt ./
COPY scripts/build-pinned.sh scripts/
RUN --mount=type=cache,target=/root/go --mount=type=cache,target=/root/.cache/go-build \
    scripts/build-pinned.sh gvisor /gvisor

FROM --platform=linux/amd64 ${BASE} AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates curl default-jdk-headless gcc libc6-dev make musl-tools unzip \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY scripts/runtime-root.sh scripts/record-packages.sh scripts/
# Besides the libraries, the image has parts of the JDK, and musl inside the agent's programs.
RUN scripts/runtime-root.sh /usr/lib/jvm/default-java /runtime \
 && scripts/record-packages.sh /runtime /usr/lib/jvm/default-java/bin/java /usr/lib/x86_64-linux-musl/libc.a
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip --projects operator/controller,operator/node --also-make package \
 && install -D -m 644 -t /application operator/controller/target/controller.jar operator/node/target/agent.jar \
 && for module in controller node; do install -D -m 644 -t /application/lib operator/$module/target/lib/* || exit; done

FROM --platform=linux/amd64 scratch
COPY --from=build /runtime/ /
COPY --from=gvisor /gvisor/ /opt/sandglass/runsc/
COPY --from=build /application/ /opt/sandglass/
USER 65532:65532
ENTRYPOINT ["/opt/sandglass/jre/bin/java"]
