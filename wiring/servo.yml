# The spinner's servo, on a supply of its own.
connectors:
  Pi: *header
  Supply:
    type: Second supply, 5 V 4 A
    pins: [5 V, ground]
    notes: Never join this 5 V to the Pi's
  Board:
    type: Stripboard
    pins: [signal, 5 V, ground]
    notes: |
      1 kΩ in line with the signal
      10 kΩ from signal to ground
      470 µF from 5 V (+) to ground
  Servo: {type: FS90R continuous servo, pins: [signal, 5 V, ground]}
cables:
  From the Pi: {category: bundle, gauge: 24 AWG, length: 0.3, colors: [OG, BK], notes: Black is the common ground}
  Power: {gauge: 20 AWG, length: 0.3, colors: [RD, BK]}
  Servo lead: {gauge: 26 AWG, length: 1, colors: [OG, RD, BN]}
connections:
  - [Pi: [servo, servo ground], From the Pi: [1, 2], Board: [signal, ground]]
  - [Supply: [5 V, ground], Power: [1, 2], Board: [5 V, ground]]
  - [Board: [signal, 5 V, ground], Servo lead: [1-3], Servo: [signal, 5 V, ground]]
