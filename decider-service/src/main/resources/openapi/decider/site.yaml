tag: site

routes:
  GET /cluster:
    operationId: getCluster
    summary: Show every service's replicas
    description: It is what this decider last heard, at most half a second old. `problems` is empty when all is well.
    responses:
      200: {description: 'The replicas, with their lag, digests and leases.', schema: {$ref: Cluster}}
  GET /budget:
    operationId: getBudget
    summary: Show the site's budget
    description: All rules share one budget for their state. The answer has the estimated bytes that each holds.
    responses:
      200: {description: The budget and its use., schema: {$ref: Budget}}
  PUT /budget:
    operationId: putBudget
    summary: Set the site's budget
    description: It changes on every replica. What is left out returns to its default, and a lower budget sheds state at once.
    requestBody:
      content:
        application/json:
          schema:
            properties:
              mebibytes?: {type: integer, minimum: 1, default: 32, description: For state. Every decider needs a heap of three times as much.}
              steps?: {type: integer, minimum: 100000, default: 20000000, description: How far a pattern may overdraw what its events pay for.}
          examples:
            default: {summary: The default, value: {mebibytes: 32, steps: 20000000}}
    responses:
      200: {description: It is in force., schema: {$ref: Budget}}
      400: A limit is out of range, or too large for this decider's heap.
  GET /backup:
    operationId: takeBackup
    summary: Download a backup
    description: |
      It holds every service's definitions and state, so it needs the admin token. Nothing is stopped. The answer begins once the archive
      is complete.
    parameters:
      without:
        description: Services to leave out, such as one that the site does not run.
        schema: {items: {enum: &services [receiver, decider, producer, forwarder, clustering]}}
    responses:
      200:
        description: The archive, for `meerkat.restore`.
        headers: {Content-Disposition: {description: A file name with the site and the time., schema: {type: string}}}
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      429: Another backup is being taken.
      503: A service has no replica that is ready.

schemas:
  Cluster:
    description: The site, as one decider sees it.
    properties:
      site: {type: string, description: The value of `meerkat.site`., examples: [meerkat]}
      problems: {$ref: Sentences, description: 'All that is wrong, each beginning with where.'}
      replicas: {type: array, description: By service and then by name., items: {$ref: Replica}}
      leases:
        type: object
        description: By service, the id of the replica that acts for it.
        additionalProperties: {type: string}
        examples: [{producer: 7f3a91c2}]
  Replica:
    description: One service in one process.
    properties:
      service: {type: string, enum: *services, description: Which of the five.}
      id: {type: string, description: The process's., examples: [7f3a91c2]}
      name: {type: string, description: 'The value of `meerkat.name`, by default its host and port.', examples: [barn-1]}
      state: {type: string, enum: [ready, catching-up, syncing, failing, stopped, gone], description: '`gone` if it is no longer heard.'}
      uptime: {type: string, description: Since it started., examples: [2h5m]}
      clock: {$ref: Time, description: What its own clock shows.}
      lag: {type: integer, description: That of its slowest reader.}
      version?: {type: string, description: A decider's engine and time-zone data.}
      check?: {type: string, description: Where the deciders last compared their state. One on its own makes no checks.}
      digest?: {type: string, description: A decider's state at that check.}
      leases: {type: array, description: Those that it holds., items: {type: string}, examples: [[]]}
      readers: {type: array, description: Its followers of the streams., items: {$ref: StreamReader}}
      problems: {$ref: Sentences, description: What is wrong with its process.}
  StreamReader:
    description: One follower of a stream.
    properties:
      name: {type: string, description: It begins with the service's., examples: [receiver.definitions]}
      stream: {type: string, enum: [log, signals, composites], description: What it reads.}
      state: {type: string, enum: [following, syncing, catching-up, failing, stopped], description: '`following` when all is well.'}
      epoch: {type: integer, description: Goes up when the stream loses its tail or is made again.}
      offset: {type: integer, description: How far it has read.}
      lag: {type: integer, description: 'In offsets, behind the furthest reader of that stream.'}
  Budget:
    description: What all rules together may use, and what they do use.
    properties:
      mebibytes: {type: integer, description: The limit on state., examples: [32]}
      steps: {type: integer, description: 'How far a pattern may overdraw what its events pay for, before it is suspended. A step is about one run looked at.', examples: [20000000]}
      usedBytes: {type: integer, description: An estimate., examples: [14200]}
      sheddings: {type: integer, description: How often state has been shed to keep to the budget.}
      passedOver: {type: integer, description: How many log records made no sense or did not fit.}
      other: {type: object, description: 'The bytes of no one rule, by kind.', additionalProperties: {type: integer}, examples: [{definitions: 12000}]}
      rules: {type: object, description: 'The bytes of each rule, largest first.', additionalProperties: {type: integer}, examples: [{freezer-warm: 2200}]}
