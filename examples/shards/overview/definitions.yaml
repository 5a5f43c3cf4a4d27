{kind: site, name: depot, zone: Europe/London, role: overview}
---
kind: action
name: page
http: {url: "http://127.0.0.1:9000/page", body: {text: "{message}"}}
---
kind: route
name: everything
groupBy: [building]
steps: [page]
