version: "2"

run:
  build-tags: [packaging]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (*go.mongodb.org/mongo-driver/v2/mongo.Client).Disconnect
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets:
      - std-error-handling # Close, Flush, Print and Remove
    rules:
      - path: graph/model/ # the schema describes these types and their fields
        text: "^exported: "
      - source: requireErrorAs\[ # an assertion, which also returns what it matched
        linters: [errcheck]
      - text: QF1001 # a negated list of cases often reads better than its De Morgan form
        linters: [staticcheck]
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [dompet]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
