"""Each line that ends in `# demo` may be left out, and no other."""

import pytest

from autograder.assignment.folder import Assignment
from autograder.grading.demos import Demos
from tests.support import ROOT, copy_assignment, write

BLANK = ROOT / "autograder/blank"
MEAN = (
    "import numpy as np\nimport matplotlib.pyplot as plt\ndef mean(X): return np.sum(X) / len(X)\n"
)
SCALED = "def mean(X): return X.sum() * SCALE[0]\n"
MODULES = {
    "tries it out": f"""{MEAN}
def train(X): return [mean(X) for _ in range(10**6)]
X = np.ones(3)
losses = train(X)  # demo
plt.plot(losses)  # demo
plt.title("Loss")
assert mean(X) == 1  # demo
""",
    "shares a constant": "SCALE = 2\ndef mean(X): return SCALE\nprint(mean(SCALE))  # demo",
    "wraps it": f"{MEAN}mean = np.vectorize(mean)\nmean(1)  # demo",
    "fills what it reads": f"{SCALED}SCALE = []\ndef go(): SCALE.append(mean)\ngo()",
    "makes what it reads": f"{SCALED}a = [mean]\nSCALE = [len(a)]\nprint(mean(1))",
    "sets a global": f"{SCALED}def go():\n    global SCALE\n    SCALE = [mean]\ngo()",
    "writes what it reads": "def mean(X): return np.load('a.npy')\nnp.save('a', mean(1))",
    "reads what it is given": "def mean(path): return open(path).read()\nmean('a')  # demo",
    "shares its line": f"{MEAN}a = 1; mean(1)",
    "is asked for by the grader": f"{MEAN}spread = mean(1)\nprint(mean(2))  # demo",
    "trains on a device": """
import torch
on_gpu = torch.cuda.is_available()
if on_gpu: device = torch.device("cuda")
else: device = "cpu"
def mean(X): return torch.mean(X.to(device)) if on_gpu else 0
for epoch in range(10**6): torch.save(mean(torch.ones(3, device=device)), "a")  # demo
best = torch.load("a")  # demo
print(best)  # demo
""",
    "names an attribute alike": """
def mean(X, size):
    X.size = size
    return lambda: X.size
size = [mean(1, 2)]  # demo
""",
    "patches a library": f"{MEAN}np.sum = mean(1)",
    "is no function": "mean = lambda X: 1\nmean(1)",
}


@pytest.mark.parametrize("name", MODULES)
def test_only_what_no_grader_needs_is_left_out(tmp_path, name):
    more = {
        "reference/graders/more.py": "student.spread, case.X",
        "reference/homework.py": "spread = 1",
    }
    home = write(copy_assignment(tmp_path, BLANK), more)
    found = Demos(Assignment.load(home)).lines_in("homework", MODULES[name].encode())
    lines = enumerate(MODULES[name].splitlines(), 1)
    assert found == {number for number, line in lines if line.endswith("# demo")}
