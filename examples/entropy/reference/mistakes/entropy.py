from reference.information import entropy

MISTAKES = {"This is in nats. Use logarithms to base 2.": [lambda p: entropy(p) * 0.69314718056]}
