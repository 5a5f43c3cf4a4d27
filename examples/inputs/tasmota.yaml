# Tasmota's periodic SENSOR messages. Its Time has no offset, so zone must be the one that the device is set to.
# As shipped, that is UTC+1 all year, wherever the device is. The command Timezone shows it.
kind: input
name: tasmota
from: {mqtt: {url: "tcp://127.0.0.1:1883", topic: "tele/+/SENSOR"}}
type: tasmota
source: "{topic[1]}"
time: "{Time}"
zone: "+01:00"
fields:
  celsius: [AM2301.Temperature, DS18B20.Temperature, DS18B20-1.Temperature]
  humidity: AM2301.Humidity
  watts: ENERGY.Power
