# From the repository's root: docker build --file deploy/Dockerfile --tag postern:0.1.0 .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
# A .deb to use in place of compiling, as a path in the context. It must be for BASE's release.
ARG PACKAGE=
WORKDIR /src
# Before the sources, so that an edit does not reinstall the toolchain.
COPY scripts/install-deps scripts/
RUN [ -n "$PACKAGE" ] || scripts/install-deps build package
COPY . .
RUN cp "${PACKAGE:-$(scripts/package deb)}" /postern.deb

FROM ${BASE}
COPY --from=build /postern.deb /opt/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /opt/postern.deb \
    && rm -rf /opt/postern.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home postern
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# One image holds all seven programs. The chart and the compose file name the one to run.
CMD ["postern", "--help"]
