from autograder.maths import equal


def coin(formula):
    return equal(formula, "-p ln p - (1-p) ln(1-p)", mistakes={"-p ln p": "Tails count too."})
