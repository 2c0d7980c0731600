version: v2
inputs:
  - directory: .
    paths: [proto/postern/v1]
plugins:
  - local: protoc-gen-py
    out: python/src
    opt: init_files=false
  - local: sdk/typescript/node_modules/.bin/protoc-gen-es
    out: typescript/src/gen
    opt: [target=ts, import_extension=js]
