# A speaker inside the box, in place of the USB one.
connectors:
  Pi: *header
  Amplifier: {type: MAX98357A, pins: [VIN, GND, BCLK, LRC, DIN, plus, minus]}
  Speaker: {type: "4 Ω, 3 W", pins: [plus, minus]}
cables:
  Leads: {category: bundle, gauge: 24 AWG, length: 0.15, colors: [RD, BK, YE, BU, GN]}
  Speaker lead: {gauge: 22 AWG, length: 0.15, colors: [RD, BK]}
connections:
  - - Pi: [amplifier 5 V, amplifier ground, amplifier BCLK, amplifier LRC, amplifier DIN]
    - Leads: [1-5]
    - Amplifier: [VIN, GND, BCLK, LRC, DIN]
  - [Amplifier: [plus, minus], Speaker lead: [1, 2], Speaker: [plus, minus]]
