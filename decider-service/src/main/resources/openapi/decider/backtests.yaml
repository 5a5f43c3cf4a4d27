tag: backtests

routes:
  POST /checks:
    operationId: checkDefinitions
    summary: Check definitions without registering them
    description: |
      The body is a file of up to 200 definitions of any kinds, as a list or as YAML documents with `---` between them. An error names its
      line, and rules are compared with the events that have been seen.

      The example misspells `celsius`, and the answer warns of it.
    requestBody:
      content:
        application/yaml:
          schema: {anyOf: [{$ref: Definition}, {type: array, items: {$ref: Definition}}]}
          examples:
            misspelt:
              summary: A rule that would never fire
              value: |
                kind: rule
                name: freezer-cold
                type: temperature
                when: celcius < -30
    responses:
      200: {description: They are valid., schema: {$ref: Check}}
      400: One is not valid, or there are too many.
  POST /backtests:
    operationId: runBacktest
    summary: Run definitions over past events
    description: |
      It has an engine of its own, so it touches no live rule and runs no action. Events are sorted by time, and each counts as received at
      its own. Models learn from `history`, and then from the events as they pass.

      The example asks what `for: 20m` would do. It passes over a door that is open for ten minutes, and raises the later failure.
    requestBody:
      content:
        application/yaml:
          schema: {$ref: Backtest}
          examples:
            freezer:
              summary: An open door, and then a failure
              value: |
                definitions:
                  - {kind: rule, name: freezer-warm, type: temperature, when: celsius > 8, for: 20m}
                events:
                  - {type: temperature, source: freezer-1, time: "2026-01-05T09:00:00Z", celsius: 9.4}
                  - {type: temperature, source: freezer-1, time: "2026-01-05T09:10:00Z", celsius: 4.2}
                  - {type: temperature, source: freezer-1, time: "2026-01-05T10:00:00Z", celsius: 9.1}
                until: "2026-01-05T11:00:00Z"
            file:
              summary: The same from a CSV file, with series for a chart
              value: |
                definitions:
                  - {kind: input, name: logger, type: temperature, source: "{sensor}", time: "{time}"}
                  - {kind: rule, name: freezer-warm, type: temperature, when: celsius > 8, for: 20m}
                file:
                  base64: |
                    dGltZSxzZW5zb3IsY2Vsc2l1cwoyMDI2LTAxLTA1IDA5OjAwLGZyZWV6ZXItMSw5LjQKMjAyNi0w
                    MS0wNSAwOToxMCxmcmVlemVyLTEsNC4yCjIwMjYtMDEtMDUgMTA6MDAsZnJlZXplci0xLDkuMQo=
                series: true
                until: "2026-01-05T11:00:00Z"
    responses:
      200: {description: What the rules would have given., schema: {$ref: BacktestResult}}
      400: A definition or event is not valid, or the backtest would take too much memory or time.
      429: Backtests run one at a time, and others are taking too long.

schemas:
  Check:
    description: Valid definitions.
    properties:
      definitions: {type: array, description: 'As JSON, in the order given.', items: {$ref: Definition}}
      automata: {type: object, description: By the name of each rule., additionalProperties: {$ref: Automaton}}
      warnings: {$ref: Sentences, description: What looks mistaken.}
    examples:
      - definitions: [{kind: rule, name: freezer-cold, type: temperature, when: celcius < -30}]
        automata:
          freezer-cold:
            form: condition
            states: [{name: normal, kind: start, count: 0}, {name: alarm, kind: alarm, count: 0}]
            edges: [{from: 0, to: 1, label: temperature where celcius < -30}, {from: 1, to: 0, label: no longer so}]
        warnings: ["rule 'freezer-cold': no event of type temperature has had a field 'celcius'; did you mean 'celsius'?"]
  Backtest:
    description: Definitions, and the events to run them over. A rule case can be sent as it is.
    properties:
      definitions: {type: array, description: Each with its `kind` and `name`., items: {$ref: Definition}}
      events?: {type: array, description: Each with its `time`. Give these or `file`., items: {$ref: NewEvent}}
      file?:
        description: The events in any format, read as the `backtest` command would.
        properties:
          base64: {type: string, description: The file's bytes.}
          input?: {type: string, description: 'The input among `definitions` that reads it, if there are several. Event JSON needs none.'}
          skipBadRows?: {type: boolean, default: false, description: 'Whether to pass over rows that cannot be read, with a warning.'}
      series?: {type: boolean, default: false, description: Whether the answer is to have the readings for a chart.}
      history?: {type: array, description: Earlier events for the models to learn from. They fire no rule., items: {$ref: NewEvent}}
      until?: {type: string, description: 'When to stop. By default, at the last event. Deadlines at that very time fire.'}
      id?: &ignored {description: A rule case has it. It is ignored.}
      about?: *ignored
      composites?: *ignored
  BacktestResult:
    description: What a backtest gave.
    properties:
      composites: {type: array, description: In the order in which they were found., items: {$ref: CompositeEvent}}
      series?: {type: array, description: 'If asked for: up to 40 sources, thinned so that no peak is lost.', items: {$ref: Series}}
      summary:
        description: What it went through.
        properties:
          events: {type: integer, description: How many were run., examples: [3]}
          from: {$ref: TimeOrNull, description: The first event's time.}
          to: {$ref: TimeOrNull, description: When it stopped.}
          composites: {type: integer, description: How many the rules gave., examples: [1]}
          rules: {type: object, description: 'By name, each rule at the end.', additionalProperties: {$ref: RuleStatus}}
          fits: {type: object, description: How many fits had each status., additionalProperties: {type: integer}, examples: [{}]}
          refits: {type: array, description: 'The first 1,000 fits.', items: {$ref: Fit}, examples: [[]]}
          warnings: {$ref: Sentences}
