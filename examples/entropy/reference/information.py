import numpy as np


def entropy(p):
    p = np.ravel(p)
    return -(p[p > 0] @ np.log2(p[p > 0]))


def mutual_information(joint):
    return entropy(joint.sum(axis=0)) + entropy(joint.sum(axis=1)) - entropy(joint.ravel())
