def entropy(p):
    """Return the entropy in bits of an array of probabilities, some of which may be 0."""


def mutual_information(joint):
    """Return the mutual information in bits of a table of joint probabilities."""
