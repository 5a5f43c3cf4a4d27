# The routes of DefinitionController. They go before those of each file that names a `kind`, which can add to them.
routes:
  PUT /KINDs/{name}:
    operationId: putTITLE
    summary: Register or change the KIND of this name
    requestBody: &body
      description: With curl, send YAML by `--data-binary`, since `-d @file` drops line breaks.
      content: {application/yaml: {schema: {$ref: TITLE}}}
    responses: &written
      200:
        description: It was changed, or was the same. Every event accepted from now on meets it.
        schema: {$ref: RegisteredTITLE}
        headers: &etag
          ETag: {description: For `If-Match`., schema: {type: string}}
      201:
        description: It is new, and in force.
        schema: {$ref: RegisteredTITLE}
        headers:
          <<: *etag
          Location: {description: Its path., schema: {type: string}}
      400: It is not valid, and nothing has changed.
      412: &stale '`If-Match` is not the current `ETag`.'
      503: &away The broker did not confirm it in time. It may still take effect, so send it again.
  POST /KINDs:
    operationId: postTITLE
    summary: Register or change the KIND that the body names
    requestBody: *body
    responses: *written
  GET /KINDs:
    operationId: listTITLEs
    summary: List the KINDs
    description: In order of name, each as it was written and with its `version`.
    responses:
      200: {description: One page., schema: {$ref: RegisteredTITLEPage}}
  GET /KINDs/{name}:
    operationId: getTITLE
    summary: Get one KIND
    description: >-
      The answer can be sent back, given to `-f` or put in a backtest as it is. Without the admin token, values that could hold a key
      are `__masked__`, here and in every list and version, and a definition with such a value cannot be registered.
    responses:
      200: {description: 'As it was written, with its version.', schema: {$ref: RegisteredTITLE}, headers: *etag}
      404: &missing There is no KIND of that name.
  GET /KINDs/{name}/versions:
    operationId: listTITLEVersions
    summary: List the versions of one KIND
    description: The last 50 are kept, and the newest comes first.
    responses:
      200: {description: One page., schema: {$ref: RegisteredTITLEPage}}
      404: *missing
  GET /KINDs/{name}/versions/{version}:
    operationId: getTITLEVersion
    summary: Get an earlier version of one KIND
    description: To go back to it, `PUT` the answer.
    parameters:
      version: {description: Versions count up from 1., example: 1}
    responses:
      200: {description: As it was then., schema: {$ref: RegisteredTITLE}}
      404: There is no KIND of that name, or that version is not kept.
  DELETE /KINDs/{name}:
    operationId: deleteTITLE
    tags: [deleting]
    summary: Delete one KIND and its versions
    responses:
      204: It is deleted.
      404: *missing
      412: *stale
      503: *away

schemas:
  RegisteredTITLE:
    description: One version of the KIND, as it was written.
    allOf:
      - $ref: TITLE
      - additionalProperties: true
        properties:
          kind: {type: string, enum: [KIND], description: What it defines.}
          name: {type: [string, number, boolean], description: Unique among the KINDs.}
          version: {type: integer, description: Counts up from 1 with each change.}
