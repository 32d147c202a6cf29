format: 1
title: New assignment
seed: 0  # Draws the hidden cases. Keep it secret.
packages: [numpy]

sections:
  code:
    questions:
      mean: {points: 2, file: homework.py}
  written:
    questions:
      slope: {points: 1}
      slope.why:
        points: 2
        rubric: Expands the square, and differentiates each term.
