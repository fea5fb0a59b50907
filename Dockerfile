FROM node:22-bookworm-slim AS console
WORKDIR /src
COPY . .
RUN cd web && npm ci && npm run build

FROM golang:1.26-bookworm AS gateway
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=console /src/web/static/build web/static/build
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -pgo=cmd/dompet/cpu.pgo -ldflags "-s -w -X main.version=$VERSION" -o /dompet ./cmd/dompet && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=gateway /dompet /usr/local/bin/dompet
COPY --from=gateway --chown=nonroot:nonroot /data /data
# The default SQLite store lands in this volume.
VOLUME /data
WORKDIR /data
ENV DOMPET_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["dompet"]
CMD ["serve"]
