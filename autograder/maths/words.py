"""The English that may stand around an answer, by what it does to the meaning."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The clause that holds the answer may use only these, and the words its form adds.
HARMLESS = _set("""
    a about above according achieve achieves actual after again algebra all already also always
    amount an and answer answers any apply applying approx approximately are arrive assignment
    assume at available average averaged averaging based basically be becomes been before being
    below better both bound bounded bounds calculated calculation called can cancel canceling
    cancelling cancels case cases check choose class classes clearly closed collecting combine
    combined combining comes common compactly complete compute computed computing conclude
    concretely conditional consider constant constants correct correspond corresponding corresponds
    counting define defined definition denote derivative derivatives derive derived deriving desired
    did differentiate differentiating direct directly distributed distribution do does done down
    drop dropped dropping each easy eg either element elements elementwise end ends enough ensure
    ensures entries entry entrywise equal equals equation equivalent equivalently error essentially
    evaluate evaluated evaluates evaluating every exact exactly example examples exists expand
    expanded expanding expectation expected explicit explicitly expressed expression fact factor
    factoring factors final finally find first fixed following follows form formally formula
    formulas found full function gave general get gets getting give given gives giving got gradient
    guarantee guarantees had has have having here hold holds i i'd i'm i've ie ignoring implies in
    including indeed into is it it's its itself just keep keeping know known largest last leaves
    leaving lecture lectures left let let's like limit line looks made make makes matrix maximise
    maximises maximising maximize maximizes maximizing mean means method minimise minimiser
    minimises minimising minimize minimizer minimizes minimizing model must my namely need needed
    needing needs notation notes now number numerically objective obtain obtained obtaining obtains
    of omitting on once one only order original our out over overall own part partial particular
    place plain plug plugged plugging positive possible precisely present probability problem
    produce produces put putting quantity question rate reach reads rearranging reduce reduces
    remains removing required requires respectively result resulting results return rewriting right
    rounded rounding rule same sample samples satisfies satisfy say says scalar see seen set sets
    should show shown shows side simple simplest simplified simplifies simplify simplifying simply
    single size slides solution solve solving some specifically standard step still substitute
    substituting substitution such suffice suffices sufficient suppose take takes taking tells term
    terms text that that's the their them theorem there these they think this those tight tightest
    to together total training turns unchanged union up upper us use used value values very want was
    way we well were what while whole why will words work works would write writing written wrt
    yield yields you large small sufficiently suitable absolute universal appropriate arbitrary
    valid optimal nonnegative non-negative strictly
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
    subtracted flipped reversed transposed exponentiated except nll squared cubed exponent power
""")
# A negation is part of the clause that it opens, so that the clause is never taken as plain.
NEGATIONS = _set("not no cannot can't never isn't than if unless")

# "The log of x" is not x.
OPERATIONS = _set("log exp sum mean average expectation derivative gradient limit factor part")
COMMANDS = _set("""
    add flip square double halve invert sum repeat exponentiate swap
    reverse transpose rescale scale normalise normalize replace remove append
""")
# A later sentence may say these of the answer without changing it.
DESCRIPTIONS = _set("""
    linear logarithmic quadratic polynomial independent consistent intuitive centred centered
    affinely impossible fooled familiar usual classic classical well-known attained achieved
""")
TOTALS = _set("overall in total all")
FILLERS = _set("the this following objective function expression")

NUMBERS = {
    word: str(value)
    for value, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
} | dict.fromkeys(("infinite", "infinity", "inf"), "∞")

CONNECTIVES = STRONG_REASONS | WEAK_REASONS | CONCLUSIONS | HEDGES | VERBS
KNOWN = HARMLESS | CONNECTIVES | RETRACTIONS | MODIFIERS
