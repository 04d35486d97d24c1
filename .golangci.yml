version: "2"
run:
  build-tags: [invariants, chaos, netns, deploy, browser]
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
      # Imports point one way: cmd > cli > pkg > daemons > sql | operator > expr, sorter, format > graph, vector > types.
      # Each rule keeps one layer from everything below it. Tests follow the same rules.
      rules:
        programs:
          deny:
            - {pkg: github.com/flottdb/flott/cmd, desc: nothing imports a program}
        below-data:
          files: ["**/internal/{types,decimal}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/vector, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/memory, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/spill, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/graph, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/lexical, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/function, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/resultformat, desc: it is in a higher layer}
        below-kernels:
          files: ["**/internal/{types,decimal,vector,memory,spill,graph,lexical,function,resultformat}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/expr, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/sorter, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/format, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/storage, desc: it is in a higher layer}
        below-engine:
          files: ["**/internal/{types,decimal,vector,memory,spill,graph,lexical,function,resultformat,expr,joinfilter,sorter,format,storage}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/sql, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/catalog, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/operator, desc: it is in a higher layer}
        below-daemons:
          files: ["**/internal/{types,decimal,vector,memory,spill,graph,lexical,function,resultformat,expr,joinfilter,sorter,format,storage,sql,catalog,operator}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/jobmanager, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/taskmanager, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/exchange, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/wire, desc: it is in a higher layer}
        below-embedding:
          files: ["**/internal/{types,decimal,vector,memory,spill,graph,lexical,function,resultformat,expr,joinfilter,sorter,format,storage,sql,catalog,operator,jobmanager,taskmanager,exchange,wire}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/minicluster, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/client, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/internal/localcluster, desc: it is in a higher layer}
            - {pkg: github.com/flottdb/flott/pkg, desc: it is in a higher layer}
        below-cli:
          files: ["**/internal/{types,decimal,vector,memory,spill,graph,lexical,function,resultformat,expr,joinfilter,sorter,format,storage,sql,catalog,operator,jobmanager,taskmanager,exchange,wire,minicluster,client,localcluster}/**", "**/pkg/{client,jobgraph,minicluster,sqldriver,udf}/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/cli$, desc: it is in a higher layer}
        etcd-server:
          files: ["!$test", "!**/internal/ha/etcdtest/**", "!**/test/**"]
          deny:
            - {pkg: go.etcd.io/etcd/server, desc: only tests embed etcd}
            - {pkg: github.com/flottdb/flott/internal/ha/etcdtest, desc: only tests embed etcd}
        etcd-client:
          files: ["!$test", "!**/internal/{ha,store/etcd,jobmanager/daemon}/**", "!**/cmd/{jobmanager,taskmanager}/**", "!**/test/**"]
          deny:
            - {pkg: go.etcd.io, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/ha, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/store/etcd, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/jobmanager/daemon, desc: the client must start fast and so links no etcd}
        sandbox:
          files: ["**/internal/{sql,catalog,operator,expr,graph,function}/**", "**/internal/bundle/*.go", "**/internal/bundle/invoke/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/bundle/loader, desc: the engine calls user functions through package invoke}
            - {pkg: github.com/flottdb/flott/internal/bundle/host, desc: the engine calls user functions through package invoke}
        planner:
          files:
            - "**/internal/{sql,catalog}/**"
          deny:
            - {pkg: github.com/flottdb/flott/internal/operator, desc: the planner and the operators meet only in the job graph}
        operators:
          files:
            - "**/internal/{operator,taskmanager,exchange,wire}/**"
          deny:
            - {pkg: github.com/flottdb/flott/internal/sql, desc: TaskManagers never see SQL}
            - {pkg: github.com/flottdb/flott/internal/catalog, desc: TaskManagers never see SQL}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
