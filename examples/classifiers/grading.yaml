format: 1
title: Logistic Regression, Ridge Regression and Bayes' Rule
seed: 517209846113
sections:
  logistic:
    questions:
      logistic.sigmoid: {points: 1}
      logistic.tanh: {points: 1}
      logistic.likelihood: {points: 2}
      logistic.gradient: {points: 2}
      logistic.hessian: {points: 2}
      logistic.hinge: {points: 2}
      logistic.boundary: {points: 1}
      logistic.facts: {points: 1}
  ridge:
    questions:
      ridge.solution: {points: 2}
      ridge.freedom: {points: 2}
      ridge.evidence: {points: 2}
      ridge.lasso: {points: 2}
      ridge.hessian: {points: 1}
      ridge.eigenvalues: {points: 1}
      ridge.step: {points: 1}
      ridge.map: {points: 2}
      ridge.risk: {points: 2}
      ridge.features: {points: 1}
  bayes:
    questions:
      bayes.rule: {points: 2}
      bayes.test: {points: 2}
      bayes.streak: {points: 2}
