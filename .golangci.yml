version: "2"
run:
  build-tags: [invariants]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: var-naming
        - name: error-strings
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
    gocritic:
      disabled-checks: [ifElseChain]
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: github.com/flottdb/flott/cmd, desc: nothing imports a program}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
