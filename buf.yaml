version: v2
modules:
  - path: proto
    excludes: [proto/grpc]
lint:
  use:
    - STANDARD
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  # The API follows Google's AIPs where they differ from buf's defaults: methods
  # return the resource itself, and nested enum values have no prefix.
  except:
    - ENUM_VALUE_PREFIX
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
  # These follow Svix's documents, and are versioned by their HTTP paths.
  ignore_only:
    COMMENT_FIELD: [proto/postern/svix]
    COMMENT_MESSAGE: [proto/postern/svix]
    COMMENT_RPC: [proto/postern/svix]
    PACKAGE_VERSION_SUFFIX: [proto/postern/svix]
breaking:
  use:
    - FILE
