# Every key is described in docs/grading-yaml.md.
format: 1
title: Machine Learning, Homework 4

# Draws the hidden cases. Keep it secret, and change it each term.
seed: 730519268441

packages: [numpy, scipy, sklearn, joblib, matplotlib, mpl_toolkits, pylab]
provided: [lasso.py]
prepare: prepare.py
salvage: true

limits:
  call_seconds: 5
  import_seconds: 10
  memory_mb: 256

visibility:
  code: visible
  written: after_published

late:
  # due: 2027-03-01 23:59 America/New_York
  steps:
    - {under_hours: 48, factor: 1/2}  # or `cap: 1/2`

sections:
  cv:
    title: K-fold cross-validation of the LASSO
    questions:
      get_fold:
        points: 2
        extra_credit: true
        file: cv.py
      evaluate:
        points: 3
        extra_credit: true
        file: cv.py
      evaluate_alpha_by_cv:
        points: 5
        extra_credit: true
        file: cv.py
        depends_on: [get_fold, evaluate]
      evaluate_alphas_by_cv:
        points: 2
        extra_credit: true
        file: cv.py
        depends_on: [evaluate_alpha_by_cv]
      evaluate_final_model:
        points: 8
        extra_credit: true
        file: cv.py
        depends_on: [evaluate, evaluate_alphas_by_cv]

  vc:
    title: VC dimension
    questions:
      vc.product:
        points: 20
        title: Shattering coefficient of intersections
        rubric: |
          - 4: fixes an arbitrary set of n points and counts labellings on it.
          - 8: the labellings by h1 and h2 together fix the labelling by their intersection.
          - 5: so there are at most as many labellings as pairs, H1[n] H2[n].
          - 3: takes the maximum over all sets of n points.
      vc.line: {points: 4}
      vc.line.points: {points: 3}
      vc.line.why:
        points: 3
        title: Why half-lines shatter no larger set
        rubric: |
          - 1: argues about any three points, in order.
          - 2: names a labelling that no half-line gives (+, -, +), and says why.
      vc.plane: {points: 4}
      vc.plane.points: {points: 3}
      vc.plane.why:
        points: 3
        title: Why half-planes shatter no larger set
        rubric: |
          - 1: covers every set of four points, not one example.
          - 1: a point in the convex hull of the others cannot be cut from them.
          - 1: in convex position, one diagonal cannot be cut from the other.
      vc.squares: {points: 4}
      vc.squares.points: {points: 3}
      vc.squares.why:
        points: 3
        title: Why squares shatter no larger set
        rubric: |
          - 1: covers every set of four points, by its extreme points.
          - 1: a point in the bounding box of the others cannot be left out.
          - 1: a square that holds the extreme pair of the longer side holds a third point.

  regression:
    title: Linear regression as maximum likelihood
    questions:
      regression.density: {points: 10}
      regression.loglik: {points: 10}
      regression.mle:
        points: 20
        title: The MLE minimises the squared error
        rubric: |
          - 5: independence makes the likelihood a product of densities.
          - 5: the logarithm is increasing, so it keeps the maximiser.
          - 5: drops the terms and the positive factor that are free of w.
          - 5: the change of sign turns the maximum into the stated minimum.
      regression.grad_w0: {points: 4}
      regression.grad_w1: {points: 3}
      regression.grad_w2: {points: 3}
      regression.posterior: {points: 4, extra_credit: true}
      regression.map:
        points: 6
        extra_credit: true
        title: MAP is ridge regression
        rubric: |
          - 2: by Bayes' rule the posterior is proportional to likelihood times prior.
          - 2: takes the negative logarithm, with no term for w0.
          - 2: multiplies by sigma^2 and finds lambda = sigma^2 / tau^2.

  pac:
    title: Sample bounds in the realizable case
    questions:
      pac.decision_list: {points: 5}
      pac.threshold: {points: 5}
      pac.selection: {points: 5}

  kernel:
    title: Kernels for shifted images
    questions:
      kernel.gaussian: {points: 3}
      kernel.gaussian.nearest: {points: 1}
      kernel.gaussian.correct: {points: 1}
      kernel.shift: {points: 4}
      kernel.shift.nearest: {points: 1}
      kernel.shift.correct: {points: 1}
      kernel.psd:
        points: 4
        title: The shift kernel is positive semi-definite
        rubric: |
          - 1: k_G has a feature map phi.
          - 2: the four terms are the inner product of phi(right) + phi(left) for the two images.
          - 1: an inner product of features is positive semi-definite.
          - At most 1 for "a sum of kernels is a kernel": the cross terms alone are not kernels.

  rcd:
    title: Randomized coordinate descent
    questions:
      rcd.expectation: {points: 2}
      rcd.expectation.why:
        points: 2
        title: The expected step, proved
        rubric: |
          - 1: the step for coordinate j is -eta g_j e_j, with probability 1/d.
          - 1: the d steps sum to -eta times the gradient.
      rcd.descent: {points: 2}
      rcd.descent.why:
        points: 2
        title: A small step descends, proved
        rubric: |
          - 1: finds the limit by a first-order expansion or a directional derivative.
          - 1: a square is at least 0, and is 0 only when g_j = 0.
      rcd.fast:
        points: 5
        title: Least squares by coordinate steps that cost O(n)
        extra_credit: true
        file: rcd.py
        function: rcd_least_squares
        shares: {test_iterates: 2, test_step_cost: 3}
