FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /tameez ./cmd/tameez && mkdir /cache

FROM scratch
# The certificates and the cache are for models from the Hugging Face hub.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /cache /cache
COPY --from=build /tameez /src/LICENSE /src/NOTICE /
ENV HF_HOME=/cache
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/tameez"]
CMD ["serve", "--addr", ":8080"]
