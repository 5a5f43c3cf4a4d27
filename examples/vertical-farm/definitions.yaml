# BoboCEP's trend check: the level has fallen by 400 or more over at least three days, and is now low.
kind: rule
name: reservoir-low
per: [shelf]
pattern:
  - {name: first, type: water}
  - name: later
    type: water
    where: time - first.time >= 3d && (level - first.level) / 2 <= -200 && level <= 500
within: 7d
emit: {from: first.level, to: later.level}
message: "the reservoir of shelf {shelf} has drained from {first.level} to {later.level}"
actions: [water-shelf]
---
kind: action
name: water-shelf
http: {url: "http://127.0.0.1:9000/pumps/{shelf}/on"}
# A second dose could flood the shelf, so a call whose outcome is unknown is not repeated.
delivery: at-most-once
---
# The sensors' own proof that water arrived.
kind: rule
name: reservoir-refilled
per: [shelf]
pattern:
  - {name: rise, type: water, where: level - prev(level) >= 200}
severity: info
message: "the reservoir of shelf {shelf} is back at {level}"
