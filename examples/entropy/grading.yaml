format: 1
title: Information Theory, Exercise 1
seed: 804417260935
packages: [numpy]
sections:
  code:
    questions:
      entropy: {points: 4, file: information.py}
      mutual_information: {points: 4, file: information.py, depends_on: [entropy]}
  theory:
    questions:
      coin: {points: 2}
