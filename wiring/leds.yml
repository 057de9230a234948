# A plain LED at each seat. The resistor is soldered to the LED's long leg.
connectors:
  Pi: *header
  Fox: &led
    type: 5 mm LED
    pins: ["220 Ω, then the long leg", short leg]
    show_pincount: false
  Duck: *led
  Whale: *led
  Owl: *led
  Pig: *led
  Cat: *led
cables:
  To Fox: &pair {gauge: 26 AWG, length: 1.5, colors: [OG, BK], show_wirecount: false}
  To Duck: {<<: *pair, colors: [YE, BK]}
  To Whale: {<<: *pair, colors: [BU, BK]}
  To Owl: {<<: *pair, colors: [VT, BK]}
  To Pig: {<<: *pair, colors: [PK, BK]}
  To Cat: {<<: *pair, colors: [TQ, BK]}
connections:
  - [Pi: [fox, LED ground], To Fox: [1, 2], Fox: ["220 Ω, then the long leg", short leg]]
  - [Pi: [duck, LED ground], To Duck: [1, 2], Duck: ["220 Ω, then the long leg", short leg]]
  - [Pi: [whale, LED ground], To Whale: [1, 2], Whale: ["220 Ω, then the long leg", short leg]]
  - [Pi: [owl, LED ground], To Owl: [1, 2], Owl: ["220 Ω, then the long leg", short leg]]
  - [Pi: [pig, LED ground], To Pig: [1, 2], Pig: ["220 Ω, then the long leg", short leg]]
  - [Pi: [cat, LED ground], To Cat: [1, 2], Cat: ["220 Ω, then the long leg", short leg]]
