# From the root of a checkout:
#   docker build -f deploy/docker/Dockerfile -t flott .
#   docker build -f deploy/docker/Dockerfile -t flott-bundles --target bundles .

FROM --platform=$BUILDPLATFORM golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .

FROM source AS programs
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=devel
RUN --mount=type=cache,target=/root/.cache/go-build GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION=$VERSION

FROM source AS example-bundle
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go run ./cmd/client bundle build ./examples/udf -o /example.bundle && chmod 644 /example.bundle

# What the init containers in deploy/kubernetes copy from. Any image with cp and your bundles in /bundles will do.
FROM alpine:3.22 AS bundles
COPY --from=example-bundle /example.bundle /bundles/
USER 10001:10001

FROM alpine:3.22
# A new volume takes its owner from the directory that it covers.
RUN addgroup -S -g 10001 flott && adduser -S -u 10001 -G flott -h /var/lib/flott flott && \
    install -d -o flott -g flott /etc/flott /var/lib/flott /var/cache/flott /srv/flott/tables
COPY --from=programs /src/bin/ /src/deploy/generate-secrets.sh /opt/flott/bin/
ENV PATH=/opt/flott/bin:$PATH
USER 10001:10001
WORKDIR /var/lib/flott
EXPOSE 6121 6123 8081 9249 32010
CMD ["client", "--help"]
