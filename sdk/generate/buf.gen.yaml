version: v2
inputs:
  - directory: .
    paths: [proto/postern/v1]
plugins:
  - local: protoc-gen-py
    out: python/src
    opt: init_files=false
