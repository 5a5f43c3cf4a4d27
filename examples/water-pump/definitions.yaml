# For the files of the Skoltech Anomaly Benchmark (SKAB), one file at a time.
# docs/real-data.md says how the numbers were chosen, and what these rules find and miss.
kind: input
name: pump-csv
type: pump
source: rig-1
time: "{datetime}"
fields: {flow: Volume Flow RateRMS}
---
kind: rule
name: flow-low
description: The flow is under a fixed limit. The meter moves in whole steps, so 30 readings are averaged.
type: pump
when: avg(flow over 30) < 31.8
clear: avg(flow over 30) > 32
message: "the flow of {source} averages {round(avg(flow over 30), 2)}"
---
kind: rule
name: flow-dropped
description: The flow is 1% under its own recent level, whatever that level is.
type: pump
when: avg(flow over 30) < 0.99 * avg(flow over 10m)
clear: avg(flow over 30) >= avg(flow over 10m)
message: "the flow of {source} averages {round(avg(flow over 30), 2)}, against {round(avg(flow over 10m), 2)}"
