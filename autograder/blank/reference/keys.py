from autograder.maths import equal


def slope(formula):
    return equal(formula, "2 (x - a)", mistakes={"x - a": "The factor 2 is missing."})
