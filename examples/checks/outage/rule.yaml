kind: rule
name: site-outage
description: No sensor of a site has reported for 20 minutes, so its power or its gateway is down.
type: temperature
per: [site]
silentFor: 20m
severity: critical
message: "last reading from site {site}: {time}"
actions: [notify]
onClear: [notify]
---
kind: rule
name: sensor-quiet
description: One sensor has not reported for 35 minutes. This rule tells nobody; sensor-lost decides that.
type: temperature
per: [site, source]
silentFor: 35m      # at least the site's limit plus the time between two readings, so that the outage is known first
remind: 1h          # brings up a sensor that does not come back with the rest
severity: info
---
kind: rule
name: sensor-lost
description: A sensor is quiet while the rest of its site reports.
per: [site]
pattern:
  - name: quiet
    type: rule.sensor-quiet
    where: state != "cleared" && default(latest("rule.site-outage").state, "cleared") == "cleared"
emit: {sensor: source}
message: "{source} is silent, and the rest of site {site} is not"
actions: [notify]
---
# Put in the address of your own pager.
kind: action
name: notify
http: {url: "http://127.0.0.1:9000/page"}
