MISTAKES = {"This is the sum, not the mean.": [lambda values: sum(values)]}
