version: v2
# The protos name no Go package, so that anyone can keep stubs of their own where they like.
managed:
  enabled: true
  disable:
    - path: google
    - file_option: csharp_namespace
    - file_option: java_multiple_files
    - file_option: java_outer_classname
    - file_option: java_package
    - file_option: objc_class_prefix
    - file_option: php_metadata_namespace
    - file_option: php_namespace
    - file_option: ruby_package
  override:
    - file_option: go_package
      value: postern.example/sdk/posternv1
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
  - local: build/sdks/protoc-gen-go
    out: go
    opt: module=postern.example/sdk
