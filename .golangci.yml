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
      # Imports point down the folders of internal/, in the order of these rules. Only tests may reach up, to start a cluster.
      rules:
        programs:
          deny:
            - {pkg: github.com/flottdb/flott/cmd, desc: nothing imports a program}
        public:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/testdata/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/pkg, desc: pkg is built on internal}
        below-cli:
          files: ["**/internal/{launch,client,frontend,cluster,sql,exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/cli$, desc: it is in a higher folder}
            - {pkg: github.com/flottdb/flott/internal/cli/, desc: it is in a higher folder}
        below-launch:
          files: ["**/internal/{client,frontend,cluster,sql,exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/launch, desc: it is in a higher folder}
        below-client:
          files: ["**/internal/{frontend,cluster,sql,exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/client, desc: it is in a higher folder}
        below-frontend:
          files: ["**/internal/{cluster,sql,exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/frontend, desc: it is in a higher folder}
        below-cluster:
          files: ["**/internal/{sql,exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/cluster, desc: it is in a higher folder}
        below-sql:
          files: ["**/internal/{exec,connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/sql, desc: it is in a higher folder}
        below-exec:
          files: ["**/internal/{connector,compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/exec, desc: it is in a higher folder}
        below-connector:
          files: ["**/internal/{compute,udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/connector, desc: it is in a higher folder}
        below-compute:
          files: ["**/internal/{udf,jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/compute, desc: it is in a higher folder}
        below-udf:
          files: ["**/internal/{jobgraph,fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/udf, desc: it is in a higher folder}
        below-jobgraph:
          files: ["**/internal/{fs,data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/jobgraph, desc: it is in a higher folder}
        below-fs:
          files: ["**/internal/{data,base}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/fs, desc: it is in a higher folder}
        below-data:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/data, desc: it is in a higher folder}
        planner:
          files: ["**/internal/sql/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/exec, desc: the planner and the operators meet only in the job graph}
        taskmanager:
          files: ["**/internal/cluster/taskmanager/**"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/sql, desc: TaskManagers never see SQL}
        etcd-server:
          files: ["!$test", "!**/internal/cluster/ha/etcdtest/**", "!**/test/**"]
          deny:
            - {pkg: go.etcd.io/etcd/server, desc: only tests embed etcd}
            - {pkg: github.com/flottdb/flott/internal/cluster/ha/etcdtest, desc: only tests embed etcd}
        etcd-client:
          files: ["!$test", "!**/internal/{cluster/ha,cluster/store/etcd,launch/daemon}/**", "!**/cmd/{jobmanager,taskmanager}/**", "!**/test/**"]
          deny:
            - {pkg: go.etcd.io, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/cluster/ha, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/cluster/store/etcd, desc: the client must start fast and so links no etcd}
            - {pkg: github.com/flottdb/flott/internal/launch/daemon, desc: the client must start fast and so links no etcd}
        sandbox:
          files: ["**/internal/{sql,exec,compute,jobgraph,udf/bundle,udf/invoke}/**", "!$test"]
          deny:
            - {pkg: github.com/flottdb/flott/internal/udf/loader, desc: the engine calls user functions through package invoke}
            - {pkg: github.com/flottdb/flott/internal/udf/host, desc: the engine calls user functions through package invoke}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
