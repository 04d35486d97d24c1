version: v2
modules:
  - path: api
lint:
  use: [BASIC]
