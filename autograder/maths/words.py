"""The English that may stand around an answer, by what it does to the meaning."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The clause that holds the answer may use only these, and the words its form adds.
HARMLESS = _set("""
    a about above after again all also an and answer answers any applying approximately are
    assignment at average averaged averaging be becomes below both bound bounded bounds calculated
    calculation can case choose class classes clearly closed combining comes compute computed
    computing conclude conditional constant constants derivative derivatives differentiating
    distributed distribution do does drop dropped dropping each eg element elements elementwise
    either end enough entries entry entrywise equal equals equation equivalent equivalently error
    exact exactly example examples expanded expanding expectation expected explicitly expression
    factor factors final finally find first fixed following follows form formula found full function
    general get gets getting give given gives giving got gradient has have having here i i'd ie
    ignoring in including is it it's its just leaves leaving let like limit matrix mean means my
    namely need needed needs notation now number numerically objective obtain obtained of on one
    only order our out over overall partial plugging precisely probability problem putting question
    reads required requires respectively result resulting results return rounded rounding rule same
    sample samples say scalar see set sets should shows simplified simplifies simplify simplifying
    simply single size solution solving specifically standard step substituting such suffice
    suffices sufficient take takes taking term terms that that's the their them theorem there these
    they think this those tight tightest to together total training up upper us use used value
    values want was way we whole will work works would write writing written wrt yield yields you
    minimise minimize minimising minimizing minimises minimizes minimiser minimizer maximise
    maximize maximising maximizing maximises maximizes
""")

# These open a reason or a side remark. A formula inside one is not the answer.
STRONG_REASONS = _set("""
    because since where whereas when whenever if unless recall note assuming although though but
    whose not no cannot can't never isn't than versus vs
""")
WEAK_REASONS = _set("as with for by from using via under which let here")
# These return from a reason to the answer.
CONCLUSIONS = _set("so thus hence therefore then consequently")
VERBS = _set("is are equals we gives yields becomes")

# The formula after one of these competes with the answer.
HEDGES = _set("""
    or maybe perhaps possibly probably actually instead alternatively could might wait rather
    otherwise correction edit update guess unsure sorry oops
""")
# These withdraw an answer, wherever they stand.
RETRACTIONS = _set("wrong incorrect false ignore disregard kidding scratch mistake nevermind")
# These do arithmetic in words, anywhere in the answer's sentence.
MODIFIERS = _set("""
    negative negated negation opposite sign signs twice double doubled half halved reciprocal
    inverse inverted multiplied multiply divided divide scaled summed root add added subtract
    subtracted flipped reversed transposed exponentiated except nll
""")
# A negation is part of the clause that it opens, so that the clause is never taken as plain.
NEGATIONS = _set("not no cannot can't never isn't than if unless")

NUMBERS = {
    word: str(value)
    for value, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
} | dict.fromkeys(("infinite", "infinity", "inf"), "∞")

KNOWN = HARMLESS | STRONG_REASONS | WEAK_REASONS | CONCLUSIONS | HEDGES | RETRACTIONS | MODIFIERS
