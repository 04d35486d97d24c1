# TestOpenAPI holds the router and its answers to this file.
openapi: 3.0.3
info:
  title: Flott JobManager
  version: '1'
  description: Every path under /v1 is also served without that prefix, and those of the gateway under /v2 to /v4 too. Later releases may add members to
    any object. docs/rest.md is the manual.
servers:
  - {url: 'http://127.0.0.1:8081'}
# A cluster without security.tokens-file asks for no token.
security:
  - {}
  - {token: []}
tags:
  - {name: queries, description: 'SQL, with the result on the same request'}
  - {name: jobs, description: 'Job graphs, paged results and monitoring'}
  - {name: cluster, description: The daemons and their settings}
  - {name: bundles, description: Archives of user functions}
  - {name: gateway, description: The REST API of Flink's SQL Gateway}
  - {name: console, description: The web console}
  - {name: process, description: 'What concerns one process, and a standby does not forward'}
paths:
  /v1/query:
    post:
      operationId: query
      tags: [queries]
      summary: Run one statement and stream its result
      description: Closing the connection cancels the job. A jobId that is taken runs nothing, and answers for the earlier job.
      parameters:
        - {$ref: '#/components/parameters/Upload'}
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/Installed'}
        - {$ref: '#/components/parameters/Exact'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Query'}}}
      responses:
        '200':
          description: The rows, in the format that Accept prefers. In any but JSON, a late failure breaks the connection.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Result'}}
            text/csv: {schema: {type: string}}
            application/x-ndjson: {schema: {type: string}}
            application/vnd.apache.arrow.stream: {schema: {type: string, format: binary}}
        '202':
          description: The job of a paged query
          content: {application/json: {schema: {$ref: '#/components/schemas/Accepted'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs:
    post:
      operationId: submitJob
      tags: [jobs]
      summary: Submit a job graph
      description: The graph is a flott.v1.JobGraph, as protobuf or as its JSON form.
      parameters:
        - name: jobid
          in: query
          description: An id that is taken runs nothing.
          schema: {$ref: '#/components/schemas/JobID'}
        - {$ref: '#/components/parameters/Upload'}
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/Installed'}
      requestBody:
        required: true
        content:
          application/x-protobuf: {schema: {type: string, format: binary}}
          application/json: {schema: {type: object}}
          multipart/form-data: {schema: {type: object, additionalProperties: {type: string, format: binary}}}
      responses:
        '202':
          description: The job, whose result waits to be fetched
          content: {application/json: {schema: {$ref: '#/components/schemas/Accepted'}}}
        default: {$ref: '#/components/responses/Error'}
    get:
      operationId: listJobs
      tags: [jobs]
      summary: List the ids of running and remembered jobs
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [jobs]
                additionalProperties: false
                properties:
                  jobs:
                    type: array
                    items:
                      type: object
                      required: [id, status]
                      additionalProperties: false
                      properties: {id: {$ref: '#/components/schemas/JobID'}, status: {$ref: '#/components/schemas/JobState'}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/overview:
    get:
      operationId: summariseJobs
      tags: [jobs]
      summary: List running and remembered jobs, newest first
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [jobs]
                additionalProperties: false
                properties: {jobs: {type: array, items: {$ref: '#/components/schemas/JobSummary'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}:
    get:
      operationId: getJob
      tags: [jobs]
      summary: Describe a job's vertices and plan
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}
        default: {$ref: '#/components/responses/Error'}
    patch:
      operationId: cancelJob
      tags: [jobs]
      summary: Cancel a job
      description: A job that has finished or failed gives 409.
      parameters:
        - {$ref: '#/components/parameters/Job'}
        - {name: mode, in: query, schema: {type: string, default: cancel}}
      responses:
        '202':
          description: It is being cancelled, or was before
          content: {application/json: {schema: {$ref: '#/components/schemas/Empty'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/status:
    get:
      operationId: getJobStatus
      tags: [jobs]
      summary: Get a job's state
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/JobStatus'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/progress:
    get:
      operationId: getJobProgress
      tags: [jobs]
      summary: Say how far a job has come
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/JobProgress'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/exceptions:
    get:
      operationId: getJobExceptions
      tags: [jobs]
      summary: Get a job's failure
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Exceptions'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/execution-result:
    get:
      operationId: getJobOutcome
      tags: [jobs]
      summary: Get a job's outcome
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/ExecutionResult'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/checkpoints:
    get:
      operationId: getJobCheckpoints
      tags: [jobs]
      summary: Get the stages of a recoverable job
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Checkpoints'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/profile:
    get:
      operationId: getJobProfile
      tags: [jobs]
      summary: Get a job's time by phase and by operator
      parameters:
        - {$ref: '#/components/parameters/Job'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Profile'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/result/{token}:
    get:
      operationId: pollResult
      tags: [jobs]
      summary: Fetch one page of a result, without waiting
      description: The latest page may be fetched again.
      parameters:
        - {$ref: '#/components/parameters/Job'}
        - {$ref: '#/components/parameters/Token'}
        - {$ref: '#/components/parameters/Exact'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Page'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobs/{id}/stream/{token}:
    get:
      operationId: streamResult
      tags: [jobs]
      summary: Stream the pages of a result from a token on
      description: If the stream ends before the last page, ask for the nextToken of the last whole line.
      parameters:
        - {$ref: '#/components/parameters/Job'}
        - {$ref: '#/components/parameters/Token'}
        - {$ref: '#/components/parameters/Exact'}
      responses:
        '200':
          description: One Page a line. A failure is a last line of Errors.
          content: {application/x-ndjson: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/overview:
    get:
      operationId: getOverview
      tags: [cluster]
      summary: Count TaskManagers, slots and jobs
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/caller:
    get:
      operationId: getCaller
      tags: [cluster]
      summary: Tell whose token the request has
      responses:
        '200':
          description: On a cluster without tokens, an admin with no name
          content:
            application/json:
              schema:
                type: object
                required: [name, role, authenticated]
                additionalProperties: false
                properties: {name: {type: string}, role: {type: string, enum: [query, admin]}, authenticated: {type: boolean}}
        default: {$ref: '#/components/responses/Error'}
  /v1/catalog:
    get:
      operationId: getCatalog
      tags: [cluster]
      summary: Get the catalog, for a client that plans by itself
      responses:
        '200':
          description: The databases and functions, in the form of a session's temporary objects and with credentials masked
          content:
            application/json:
              schema:
                type: object
                required: [databases]
                additionalProperties: false
                properties: {revision: {type: integer}, databases: {type: object}, systemFunctions: {type: object}}
        default: {$ref: '#/components/responses/Error'}
  /v1/config:
    get:
      operationId: getVersion
      tags: [cluster]
      summary: Get the version
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/DashboardConfig'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/jobmanager/config:
    get:
      operationId: getConfiguration
      tags: [cluster]
      summary: List every configuration key, with secrets hidden
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [key, value]
                  additionalProperties: false
                  properties: {key: {type: string}, value: {type: string}}
        default: {$ref: '#/components/responses/Error'}
  /v1/leader:
    get:
      operationId: getLeader
      tags: [cluster]
      summary: Say which JobManager leads
      description: It exists only under high availability, and is never forwarded. It gives 503 while none leads.
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Leader'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/taskmanagers:
    get:
      operationId: listTaskManagers
      tags: [cluster]
      summary: List the TaskManagers
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [taskmanagers]
                additionalProperties: false
                properties: {taskmanagers: {type: array, items: {$ref: '#/components/schemas/TaskManager'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/taskmanagers/{id}:
    get:
      operationId: getTaskManager
      tags: [cluster]
      summary: Describe a TaskManager
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/TaskManager'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/shared-jars:
    get:
      operationId: listBundles
      tags: [bundles]
      summary: List the shared bundles
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundles'}}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: addBundle
      tags: [bundles]
      summary: Share a bundle
      description: A name that has another archive gives 409.
      parameters:
        - name: name
          in: query
          description: The bundle's name. That of a multipart file is the default.
          schema: {type: string}
      requestBody: {$ref: '#/components/requestBodies/Archive'}
      responses:
        '200':
          description: It was shared already
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundle'}}}
        '201':
          description: It is new
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundle'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/shared-jars/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getBundle
      tags: [bundles]
      summary: Describe a shared bundle
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundle'}}}
        default: {$ref: '#/components/responses/Error'}
    put:
      operationId: putBundle
      tags: [bundles]
      summary: Share or replace a bundle
      requestBody: {$ref: '#/components/requestBodies/Archive'}
      responses:
        '200':
          description: The name was in use
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundle'}}}
        '201':
          description: The name is new
          content: {application/json: {schema: {$ref: '#/components/schemas/Bundle'}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: removeBundle
      tags: [bundles]
      summary: Stop sharing a bundle
      responses:
        '200':
          description: Jobs that have it keep it
          content: {application/json: {schema: {$ref: '#/components/schemas/Empty'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/job-jars:
    post:
      operationId: uploadBundle
      tags: [bundles]
      summary: Keep a private bundle for one request
      parameters:
        - name: name
          in: query
          description: The bundle's name. That of a multipart file is the default.
          schema: {type: string}
      requestBody: {$ref: '#/components/requestBodies/Archive'}
      responses:
        '201':
          description: The id for the upload parameter
          content:
            application/json:
              schema:
                type: object
                required: [upload]
                additionalProperties: false
                properties: {upload: {type: string}}
        default: {$ref: '#/components/responses/Error'}
  /v1/api_versions:
    get:
      operationId: getGatewayVersions
      tags: [gateway]
      summary: List the versions of the API
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [versions]
                additionalProperties: false
                properties: {versions: {type: array, items: {type: string}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/info:
    get:
      operationId: getGatewayInfo
      tags: [gateway]
      summary: Name the release of Flink that the gateway follows
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [productName, version]
                additionalProperties: false
                properties: {productName: {type: string}, version: {type: string}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions:
    post:
      operationId: openSession
      tags: [gateway]
      summary: Open a session
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
              properties:
                sessionName: {type: string, nullable: true}
                properties: {type: object, additionalProperties: {type: string}, nullable: true}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [sessionHandle]
                additionalProperties: false
                properties: {sessionHandle: {type: string}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}:
    get:
      operationId: getSession
      tags: [gateway]
      summary: Get a session's properties
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [properties]
                additionalProperties: false
                properties: {properties: {type: object, additionalProperties: {type: string}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: closeSession
      tags: [gateway]
      summary: Close a session and cancel its queries
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatus'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/heartbeat:
    post:
      operationId: keepSession
      tags: [gateway]
      summary: Keep a session from expiring
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Empty'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/configure-session:
    post:
      operationId: configureSession
      tags: [gateway]
      summary: Run a statement that returns no rows, and wait for it
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatement'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Empty'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/complete-statement:
    get:
      operationId: completeStatement
      tags: [gateway]
      summary: Suggest how a word may end
      description: 'As in Flink, this GET has a body: {"statement": "...", "position": N}.'
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [candidates]
                additionalProperties: false
                properties: {candidates: {type: array, items: {type: string}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/statements:
    post:
      operationId: executeStatement
      tags: [gateway]
      summary: Start a statement
      description: Its error comes with its result.
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatement'}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [operationHandle]
                additionalProperties: false
                properties: {operationHandle: {type: string}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/operations/{operation}/status:
    get:
      operationId: getOperationStatus
      tags: [gateway]
      summary: Get an operation's status
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
        - {$ref: '#/components/parameters/GatewayOperation'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatus'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/operations/{operation}/cancel:
    post:
      operationId: cancelOperation
      tags: [gateway]
      summary: Cancel an operation and its job
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
        - {$ref: '#/components/parameters/GatewayOperation'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatus'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/operations/{operation}/close:
    delete:
      operationId: closeOperation
      tags: [gateway]
      summary: Forget an operation
      description: A query is cancelled, and a write goes on.
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
        - {$ref: '#/components/parameters/GatewayOperation'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayStatus'}}}
        default: {$ref: '#/components/responses/Error'}
  /v1/sessions/{session}/operations/{operation}/result/{token}:
    get:
      operationId: fetchOperationResult
      tags: [gateway]
      summary: Fetch a page of the result
      parameters:
        - {$ref: '#/components/parameters/GatewaySession'}
        - {$ref: '#/components/parameters/GatewayOperation'}
        - {$ref: '#/components/parameters/Token'}
        - name: rowFormat
          in: query
          schema: {type: string, enum: [JSON, PLAIN_TEXT], default: JSON}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayPage'}}}
        default: {$ref: '#/components/responses/Error'}
  /:
    get:
      operationId: getConsole
      security: []
      tags: [console]
      summary: Get the console's page
      responses:
        '200': {description: OK, content: {text/html: {schema: {type: string}}}}
        '304': {description: It has the ETag that the request names}
        default: {$ref: '#/components/responses/Error'}
  /console/{file}:
    get:
      operationId: getConsoleFile
      security: []
      tags: [console]
      summary: Get a script, style sheet or icon of the console
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content:
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
        '304': {description: It has the ETag that the request names}
        default: {$ref: '#/components/responses/Error'}
  /metrics:
    get:
      operationId: getMetrics
      tags: [process]
      summary: Get the metrics for Prometheus
      responses:
        '200':
          description: The text exposition format
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Error'}
  /healthz:
    get:
      operationId: getHealth
      security: []
      tags: [process]
      summary: Answer while the process runs
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
        default: {$ref: '#/components/responses/Error'}
  /readyz:
    get:
      operationId: getReadiness
      security: []
      tags: [process]
      summary: Answer 200 once a query can run, and otherwise 503
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
        default: {$ref: '#/components/responses/Error'}
  /debug/pprof/{profile}:
    get:
      operationId: getGoProfile
      tags: [process]
      summary: Get one of Go's profiles
      description: It exists only with debug.pprof.enabled.
      parameters:
        - {name: profile, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: As net/http/pprof serves it
          content: {'*/*': {schema: {type: string, format: binary}}}
        default: {$ref: '#/components/responses/Error'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: 'Without a good one the answer is 401, and 403 if its role does not suffice.'}
  parameters:
    Job: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/JobID'}}
    Token:
      name: token
      in: path
      required: true
      description: Pages count from 0. Asking for one acknowledges those before it.
      schema: {type: integer, minimum: 0}
    Upload:
      name: upload
      in: query
      description: A private bundle, which the request uses up.
      schema: {type: array, items: {type: string}}
    Shared:
      name: shared
      in: query
      description: HASH:NAME gives a shared archive a name for this request.
      schema: {type: array, items: {type: string}}
    Installed:
      name: installed
      in: query
      description: HASH:NAME asks for a pre-installed bundle, which must have that hash.
      schema: {type: array, items: {type: string}}
    Exact:
      name: Flott-Exact
      in: header
      description: Spell TIMESTAMP_LTZ values in UTC, so that each names one instant.
      schema: {type: boolean}
    GatewaySession: {name: session, in: path, required: true, schema: {type: string}}
    GatewayOperation: {name: operation, in: path, required: true, schema: {type: string}}
  requestBodies:
    Archive:
      required: true
      description: At most 64 MiB.
      content:
        application/octet-stream: {schema: {type: string, format: binary}}
        multipart/form-data: {schema: {type: object, additionalProperties: {type: string, format: binary}}}
  responses:
    Error:
      description: 4xx is the caller's mistake, and 503 a lack of TaskManagers, slots, memory or a leader. docs/rest.md lists the statuses.
      content: {application/json: {schema: {$ref: '#/components/schemas/Errors'}}}
  schemas:
    Errors:
      type: object
      description: An error never has another key.
      required: [errors]
      additionalProperties: false
      properties: {errors: {type: array, items: {type: string}}}
    Empty: {type: object, additionalProperties: false}
    JobID: {type: string, pattern: '^[0-9a-fA-F]{32}$', description: 32 hexadecimal digits.}
    JobState:
      type: string
      enum: [CREATED, RUNNING, RESTARTING, FAILING, FAILED, CANCELLING, CANCELED, FINISHED, SUSPENDED]
    Column:
      type: object
      required: [name, type]
      additionalProperties: false
      properties:
        name: {type: string}
        type: {type: string, description: 'As in SQL, such as DECIMAL(15,2).'}
    Session:
      type: object
      properties:
        config: {type: object, additionalProperties: {type: string}}
        database: {type: string}
      additionalProperties: true
      description: The state that SET, USE and temporary objects change. Send the latest one back unchanged.
    Query:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string, description: One statement.}
        config:
          type: object
          additionalProperties: {oneOf: [{type: string}, {type: number}, {type: boolean}]}
          description: Job-level configuration keys.
        params:
          type: array
          items: {description: 'A JSON scalar, or an object with a SQL "type" and a "value".', nullable: true}
          description: One value for each ? in the statement.
        session: {$ref: '#/components/schemas/Session'}
        paged:
          type: boolean
          description: Answer a query with 202, and keep its rows to be fetched in pages.
        jobId: {$ref: '#/components/schemas/JobID'}
    Stats:
      type: object
      required: [elapsedMs, taskManagers, spilledBytes, sorters]
      additionalProperties: false
      properties:
        elapsedMs: {type: number}
        taskManagers: {type: integer, description: Those that ran a task of the job.}
        spilledBytes: {type: integer}
        sorters: {type: array, items: {type: string}}
    Result:
      type: object
      description: It is complete only if it has stats. A failure after the first rows has errors in their place.
      required: [columns, rows]
      additionalProperties: false
      properties:
        jobId: {$ref: '#/components/schemas/JobID'}
        columns: {type: array, items: {$ref: '#/components/schemas/Column'}}
        rows:
          type: array
          items:
            type: array
            items: {description: 'A value, spelled as docs/rest.md says for its column''s type.', nullable: true}
        session: {$ref: '#/components/schemas/Session'}
        stats: {$ref: '#/components/schemas/Stats'}
        errors: {type: array, items: {type: string}}
        timeZone: {type: string, description: 'With Flott-Exact, the value of table.local-time-zone.'}
        status:
          type: integer
          description: With Flott-Exact, the HTTP status that the errors would have had.
    Page:
      type: object
      description: The last page has stats in place of nextToken.
      required: [jobId, columns, rows]
      additionalProperties: false
      properties:
        jobId: {$ref: '#/components/schemas/JobID'}
        columns: {type: array, items: {$ref: '#/components/schemas/Column'}}
        rows:
          type: array
          items:
            type: array
            items: {description: 'A value, spelled as docs/rest.md says for its column''s type.', nullable: true}
        nextToken: {type: integer, description: The same token again if no rows were ready.}
        stats: {$ref: '#/components/schemas/Stats'}
        timeZone: {type: string, description: 'With Flott-Exact, the value of table.local-time-zone.'}
    Accepted:
      type: object
      required: [jobid, jobUrl]
      additionalProperties: false
      properties: {jobid: {$ref: '#/components/schemas/JobID'}, jobUrl: {type: string}}
    Overview:
      type: object
      required: [taskmanagers, slots-total, slots-available, jobs-running, jobs-queued, jobs-finished, jobs-cancelled, jobs-failed, flink-version, flink-commit,
        flott-version, flight-sql-port]
      additionalProperties: false
      properties:
        taskmanagers: {type: integer}
        slots-total: {type: integer}
        slots-available: {type: integer}
        jobs-running: {type: integer}
        jobs-queued: {type: integer}
        jobs-finished: {type: integer}
        jobs-cancelled: {type: integer}
        jobs-failed: {type: integer}
        flink-version: {type: string, description: The release of Flink whose shapes these routes have.}
        flink-commit: {type: string}
        flott-version: {type: string}
        flight-sql-port: {type: integer, description: 0 if Flight SQL is off.}
    DashboardConfig:
      type: object
      required: [refresh-interval, timezone-name, timezone-offset, flink-version, flink-revision, flott-version, features]
      additionalProperties: false
      properties:
        refresh-interval: {type: integer}
        timezone-name: {type: string}
        timezone-offset: {type: integer}
        flink-version: {type: string}
        flink-revision: {type: string}
        flott-version: {type: string}
        features: {type: object, additionalProperties: {type: boolean}}
    Leader:
      type: object
      required: [leading, epoch, rest, rpc]
      additionalProperties: false
      properties:
        leading: {type: boolean, description: Whether this JobManager is the leader.}
        epoch: {type: integer}
        rest: {type: string}
        rpc: {type: string}
    Resources:
      type: object
      required: [cpuCores, managedMemory, taskHeapMemory, taskOffHeapMemory, networkMemory, extendedResources]
      additionalProperties: false
      properties:
        cpuCores: {type: number}
        managedMemory: {type: integer, description: In MiB.}
        taskHeapMemory: {type: integer}
        taskOffHeapMemory: {type: integer}
        networkMemory: {type: integer}
        extendedResources: {$ref: '#/components/schemas/Empty'}
    TaskManager:
      type: object
      required: [id, path, dataPort, metricsPort, jmxPort, slotsNumber, freeSlots, timeSinceLastHeartbeat, totalResource, freeResource, hardware, memoryConfiguration]
      additionalProperties: false
      properties:
        id: {type: string}
        path: {type: string, description: Its data address.}
        dataPort: {type: integer}
        metricsPort: {type: integer}
        jmxPort: {type: integer}
        draining: {type: boolean, description: 'It is stopping, and gets no more jobs.'}
        slotsNumber: {type: integer}
        freeSlots: {type: integer}
        timeSinceLastHeartbeat: {type: integer, description: 'The time of the heartbeat, in milliseconds since 1970.'}
        totalResource: {$ref: '#/components/schemas/Resources'}
        freeResource: {$ref: '#/components/schemas/Resources'}
        hardware:
          type: object
          required: [cpuCores, physicalMemory, freeMemory, managedMemory]
          additionalProperties: false
          properties:
            cpuCores: {type: integer}
            physicalMemory: {type: integer}
            freeMemory: {type: integer}
            managedMemory: {type: integer}
        memoryConfiguration: {type: object, additionalProperties: {type: integer}, description: Sizes in bytes.}
    JobSummary:
      type: object
      required: [jid, name, state, start-time, end-time, duration, last-modification, pending-operators, tasks]
      additionalProperties: false
      properties:
        jid: {$ref: '#/components/schemas/JobID'}
        name: {type: string}
        state: {$ref: '#/components/schemas/JobState'}
        start-time: {type: integer}
        end-time: {type: integer, description: 'Milliseconds since 1970, or -1 if that time has not come.'}
        duration: {type: integer}
        last-modification: {type: integer}
        pending-operators: {type: integer}
        tasks:
          type: object
          additionalProperties: {type: integer}
          description: The total, and the number in each state.
    Vertex:
      type: object
      required: [id, slotSharingGroupId, name, status, maxParallelism, parallelism, start-time, end-time, duration, tasks, metrics]
      additionalProperties: false
      properties:
        id: {type: string}
        slotSharingGroupId: {type: string}
        name: {type: string}
        status: {type: string}
        maxParallelism: {type: integer}
        parallelism: {type: integer}
        start-time: {type: integer, description: 'Milliseconds since 1970, or -1 if that time has not come.'}
        end-time: {type: integer, description: 'Milliseconds since 1970, or -1 if that time has not come.'}
        duration: {type: integer}
        tasks: {type: object, additionalProperties: {type: integer}}
        metrics: {type: object, additionalProperties: {oneOf: [{type: number}, {type: boolean}]}}
    PlanNode:
      type: object
      required: [id, parallelism, description, operator, operator_strategy, optimizer_properties]
      additionalProperties: false
      properties:
        id: {type: string}
        parallelism: {type: integer}
        description: {type: string, description: 'HTML, with the names of the steps escaped.'}
        operator: {type: string}
        operator_strategy: {type: string}
        optimizer_properties: {$ref: '#/components/schemas/Empty'}
        inputs:
          type: array
          items:
            type: object
            required: [num, id, ship_strategy, exchange]
            additionalProperties: false
            properties:
              num: {type: integer}
              id: {type: string}
              ship_strategy: {type: string}
              exchange: {type: string}
    Job:
      type: object
      required: [jid, name, isStoppable, state, job-type, start-time, end-time, duration, maxParallelism, now, pending-operators, timestamps, vertices,
        status-counts, plan]
      additionalProperties: false
      properties:
        jid: {$ref: '#/components/schemas/JobID'}
        name: {type: string}
        isStoppable: {type: boolean}
        state: {$ref: '#/components/schemas/JobState'}
        job-type: {type: string}
        start-time: {type: integer}
        end-time: {type: integer, description: 'Milliseconds since 1970, or -1 if that time has not come.'}
        duration: {type: integer}
        maxParallelism: {type: integer}
        now: {type: integer}
        pending-operators: {type: integer}
        timestamps:
          type: object
          additionalProperties: {type: integer}
          description: When the job entered each state, or 0.
        vertices: {type: array, items: {$ref: '#/components/schemas/Vertex'}}
        status-counts: {type: object, additionalProperties: {type: integer}}
        plan:
          type: object
          required: [jid, name, type, nodes]
          additionalProperties: false
          properties:
            jid: {$ref: '#/components/schemas/JobID'}
            name: {type: string}
            type: {type: string}
            nodes: {type: array, items: {$ref: '#/components/schemas/PlanNode'}}
    JobStatus:
      type: object
      required: [status]
      additionalProperties: false
      properties: {status: {$ref: '#/components/schemas/JobState'}}
    JobProgress:
      type: object
      required: [status, progress]
      additionalProperties: false
      properties:
        status: {$ref: '#/components/schemas/JobState'}
        progress:
          type: number
          minimum: 0
          maximum: 1
          description: The share of its splits and tasks that are done.
    Exceptions:
      type: object
      required: [exceptionHistory]
      additionalProperties: false
      properties:
        exceptionHistory:
          type: object
          required: [truncated, entries]
          additionalProperties: false
          properties:
            truncated: {type: boolean}
            entries:
              type: array
              items:
                type: object
                required: [exceptionName, stacktrace, timestamp, failureLabels, concurrentExceptions]
                additionalProperties: false
                properties:
                  exceptionName: {type: string}
                  stacktrace: {type: string, description: The message.}
                  timestamp: {type: integer}
                  failureLabels: {$ref: '#/components/schemas/Empty'}
                  concurrentExceptions: {type: array, items: {$ref: '#/components/schemas/Empty'}}
    ExecutionResult:
      type: object
      required: [status]
      additionalProperties: false
      properties:
        status:
          type: object
          required: [id]
          additionalProperties: false
          properties: {id: {type: string, enum: [IN_PROGRESS, COMPLETED]}}
        job-execution-result:
          type: object
          required: [id, application-status, accumulator-results, net-runtime]
          additionalProperties: false
          properties:
            id: {$ref: '#/components/schemas/JobID'}
            application-status: {type: string}
            accumulator-results: {$ref: '#/components/schemas/Empty'}
            net-runtime: {type: integer}
            failure-cause:
              type: object
              required: [class, stack-trace]
              additionalProperties: false
              properties: {class: {type: string}, stack-trace: {type: string}}
    Checkpoints:
      type: object
      required: [recovery, restarts, stages]
      additionalProperties: false
      properties:
        recovery: {type: string, enum: [none, restart, stages]}
        restarts: {type: integer, description: The losses that the job has outlived.}
        stages:
          type: array
          items:
            type: object
            required: [vertex, name, checkpoint, runs]
            additionalProperties: false
            properties:
              vertex: {type: integer}
              name: {type: string}
              checkpoint: {type: integer, description: 0 until the stage is complete.}
              runs: {type: integer, description: How often this JobManager has deployed it.}
    Phases:
      type: array
      items:
        type: object
        required: [name, elapsedMs]
        additionalProperties: false
        properties: {name: {type: string}, elapsedMs: {type: number}}
    Profile:
      type: object
      required: [jobId, name, state, elapsedMs, taskManagers, peakMemoryBytes, exchangedBytes, spilledBytes, phases, taskManagerPhases, vertices]
      additionalProperties: false
      properties:
        jobId: {$ref: '#/components/schemas/JobID'}
        name: {type: string}
        state: {$ref: '#/components/schemas/JobState'}
        elapsedMs: {type: number}
        taskManagers: {type: integer}
        peakMemoryBytes: {type: integer}
        exchangedBytes: {type: integer}
        spilledBytes: {type: integer}
        phases: {$ref: '#/components/schemas/Phases'}
        taskManagerPhases:
          type: array
          items:
            type: object
            required: [id, phases]
            additionalProperties: false
            properties: {id: {type: string}, phases: {$ref: '#/components/schemas/Phases'}}
        vertices:
          type: array
          items:
            type: object
            required: [name, parallelism, operators, inputs]
            additionalProperties: false
            properties:
              name: {type: string}
              parallelism: {type: integer}
              operators:
                type: array
                items:
                  type: object
                  required: [name, rows, bytes, busyMs, spilledBytes, filteredRows, sorters]
                  additionalProperties: false
                  properties:
                    name: {type: string}
                    rows: {type: integer}
                    bytes: {type: integer}
                    busyMs: {type: number}
                    spilledBytes: {type: integer}
                    filteredRows: {type: integer, description: The rows that join filters dropped in a scan.}
                    sorters: {type: array, items: {type: string}}
              inputs:
                type: array
                items:
                  type: object
                  required: [vertex, distribution, blocking]
                  additionalProperties: false
                  properties: {vertex: {type: integer}, distribution: {type: string}, blocking: {type: boolean}}
    Function:
      type: object
      required: [name, kind, parameters]
      additionalProperties: false
      properties:
        name: {type: string}
        kind: {type: string, enum: [scalar, aggregate, table]}
        parameters:
          type: array
          items:
            type: object
            required: [type]
            additionalProperties: false
            properties: {type: {type: string}, nullable: {type: boolean}}
          nullable: true
        result: {type: string}
        columns: {type: array, items: {$ref: '#/components/schemas/Column'}}
        nonDeterministic: {type: boolean}
    Bundle:
      type: object
      required: [name, hash, size, added, manifest]
      additionalProperties: false
      properties:
        name: {type: string}
        hash: {type: string, description: The SHA-256 of the archive.}
        size: {type: integer}
        added: {type: string, format: date-time}
        manifest:
          type: object
          required: [version, functions]
          additionalProperties: false
          properties:
            version: {type: integer}
            functions: {type: array, items: {$ref: '#/components/schemas/Function'}}
    Bundles:
      type: object
      required: [jars, sharingEnabled, sharablePatterns, uploadsDisabled]
      additionalProperties: false
      properties:
        jars: {type: array, items: {$ref: '#/components/schemas/Bundle'}}
        sharingEnabled: {type: boolean}
        sharablePatterns: {type: array, items: {type: string}}
        uploadsDisabled: {type: boolean}
    Health:
      type: object
      required: [status]
      additionalProperties: false
      properties: {status: {type: string, enum: [ok]}}
    GatewayStatus:
      type: object
      required: [status]
      additionalProperties: false
      properties:
        status: {type: string, enum: [PENDING, RUNNING, FINISHED, CANCELED, CLOSED, ERROR]}
    GatewayStatement:
      type: object
      required: [statement]
      additionalProperties: true
      properties:
        statement: {type: string}
        executionConfig: {type: object, additionalProperties: {type: string}, nullable: true}
        executionTimeout: {type: integer, description: Only 0 is accepted., nullable: true}
    GatewayPage:
      type: object
      required: [resultType]
      additionalProperties: false
      properties:
        resultType:
          type: string
          enum: [NOT_READY, PAYLOAD, EOS]
          description: NOT_READY is only for token 0. The last page is EOS, and has no rows.
        nextResultUri: {type: string}
        isQueryResult: {type: boolean}
        jobID: {$ref: '#/components/schemas/JobID'}
        resultKind: {type: string, enum: [SUCCESS, SUCCESS_WITH_CONTENT]}
        results:
          type: object
          required: [columns, rowFormat, data]
          additionalProperties: false
          properties:
            columns:
              type: array
              items:
                type: object
                required: [name, logicalType, comment]
                additionalProperties: false
                properties:
                  name: {type: string}
                  logicalType:
                    type: object
                    required: [type]
                    additionalProperties: true
                    properties: {type: {type: string}, nullable: {type: boolean}}
                  comment: {type: string, nullable: true}
            rowFormat: {type: string}
            data:
              type: array
              items:
                type: object
                required: [kind, fields]
                additionalProperties: false
                properties:
                  kind: {type: string, enum: [INSERT]}
                  fields:
                    type: array
                    items: {description: 'A value, spelled as Flink does in the row format.', nullable: true}
