version: v2
plugins:
  - local: .tools/bin/protoc-gen-go
    out: api
    opt: paths=source_relative
  - local: .tools/bin/protoc-gen-go-grpc
    out: api
    opt: paths=source_relative
