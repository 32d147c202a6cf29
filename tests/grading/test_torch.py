import copy
import pickle

import pytest

from autograder.grading.recast import is_recast
from autograder.sandbox import libraries, values
from autograder.sandbox.protocol import Packed, pickled
from tests.support import autograder, grade, write, write_class

pytestmark = pytest.mark.torch

SOLUTION = """
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

def attention(Q, K, V):
    return torch.softmax(Q @ K.T / K.shape[1] ** 0.5, dim=1) @ V

class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(3, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, X):
        return self.layers(X).squeeze(1)

def predict(net, X):
    return net(X) * 2

def train(net, X, y):
    optimiser = torch.optim.Adam(net.parameters(), lr=0.1)
    for inputs, targets in DataLoader(TensorDataset(X, y), 4, shuffle=True, num_workers=2):
        optimiser.zero_grad()
        ((net(inputs) - targets) ** 2).mean().backward()
        optimiser.step()
"""
ASSIGNMENT = {
    "grading.yaml": """
format: 1
title: T
seed: 5
packages: [torch]
sections:
  code:
    questions:
      attention: {points: 1, file: hw.py}
      forward: {points: 1, file: hw.py, function: Net.forward}
      predict: {points: 1, file: hw.py, depends_on: forward}
      train: {points: 1, file: hw.py, depends_on: forward}
""",
    "student_template/hw.py": "import torch",
    "reference/hw.py": SOLUTION,
    "reference/cases/hw.py": """
import torch
def attention(rng, hidden): yield torch.randn(5, 8), torch.randn(7, 8), torch.randn(7, 30)
def forward(rng, hidden): yield torch.randn(12, 3), torch.randn(12)
train = predict = forward
""",
    "reference/graders/test_hw.py": """
from autograder import assert_close, grades

@grades("attention")
def test_attention(student, reference, case):
    assert_close(student.attention(*case), reference.attention(*case))

@grades("forward")
def test_forward(student, reference, case):
    net, right = student.Net(4), reference.Net(4)
    assert_close(list(net.parameters()), list(right.parameters()), "The seeded weights")
    assert net(case[0]).requires_grad and isinstance(net, __import__("torch").nn.Module)
    net.load_state_dict({name: 2 * each for name, each in right.state_dict().items()})
    right.load_state_dict({name: 2 * each for name, each in right.state_dict().items()})
    assert_close(net(case[0]), right(case[0]))
    net.note = right.note = __import__("types").SimpleNamespace(X=case[0])  # For the handout.
    net.layers[0].bias.grad = case[1][:4]
    assert_close(net.layers[0].bias.grad, case[1][:4], "A gradient that the grader set")

@grades("predict")
def test_predict(student, reference, case):
    assert_close(*(each.predict(each.Net(4), case[0]) for each in (student, reference)))

@grades("train")
def test_train(student, reference, case):
    net, right = student.Net(4), reference.Net(4)
    student.train(net, *case), reference.train(right, *case)
    assert_close(net.state_dict(), right.state_dict(), atol=1e-4)
    assert_close(net.layers[0].weight.grad, right.layers[0].weight.grad, atol=1e-4)
""",
}
CLASS = {
    "right": ({}, ["1", "1", "1"]),
    "other_rounding": ({"Q @ K.T / K.shape[1] ** 0.5": "(Q / 8**0.5) @ K.T"}, ["1", "1", "1"]),
    "returns_an_array": ({"dim=1) @ V": "dim=1).numpy() @ V.numpy()"}, ["1", "1", "1"]),
    "no_workers": ({", num_workers=2": ""}, ["1", "1", "1"]),
    "compiles": (
        {"    optimiser =": "    net = torch.compile(net)\n    optimiser ="},
        ["1", "1", "1"],
    ),
    "unscaled": ({" / K.shape[1] ** 0.5": ""}, ["0", "1", "1"]),
    "keeps_gradients": ({"optimiser.zero_grad()": "pass"}, ["1", "1", "0"]),
    # No gradient can flow through a stand-in, so `train` cannot be judged apart from `forward`.
    "wrong_forward": ({"self.layers(X).sq": "-self.layers(X).sq"}, ["1", "0", ""]),
    # But `predict` takes no gradient.
    "both_wrong": (
        {"self.layers(X).sq": "-self.layers(X).sq", "(X) * 2": "(X) * 3"},
        ["1", "0", ""],
    ),
}


def test_layers_made_in_another_order_go_to_staff(tmp_path):
    layers = "nn.Sequential(nn.Linear(3, width), nn.Tanh(), nn.Linear(width, 1))"
    swapped = "nn.Sequential(*[nn.Linear(width, 1), nn.Tanh(), nn.Linear(3, width)][::-1])"
    work = write(tmp_path / "s", {"hw.py": SOLUTION.replace(layers, swapped)})
    options = "--assignment", write(tmp_path / "assignment", ASSIGNMENT)
    assert grade(work, tmp_path / "out", *options).rows["s"]["forward"] == ""


def test_tensors_modules_and_loaders(tmp_path):
    options = "--assignment", write(tmp_path / "assignment", ASSIGNMENT)
    work = {}
    for name, (edits, _) in CLASS.items():
        work[name] = {"hw.py": SOLUTION}
        for old, new in edits.items():
            assert old in SOLUTION
            work[name] = {"hw.py": work[name]["hw.py"].replace(old, new)}
    rows = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options).rows
    marks = {name: [rows[name][id_] for id_ in ("attention", "forward", "train")] for name in rows}
    assert marks == {name: due for name, (_, due) in CLASS.items()}
    assert rows.pop("both_wrong")["predict"] == "0"
    assert {row["predict"] for row in rows.values()} == {"1"}
    done = autograder("build", "handout", *options, "--out", tmp_path / "handout.zip")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_tensor_says_whether_it_required_a_gradient_but_arrives_detached(monkeypatch):
    import torch

    def crossed(value):
        return values.unpack(Packed(*values.pack(value, id)), id)

    weight = torch.nn.Parameter(torch.ones(2))
    monkeypatch.setattr(libraries.Builder, "tracks_gradients", False)
    assert type(crossed(weight)) is torch.Tensor
    assert crossed(weight.bfloat16()).dtype == torch.bfloat16
    monkeypatch.setattr(libraries.Builder, "tracks_gradients", True)
    frozen, tracked, result = crossed([weight.detach(), weight, weight * 2])
    assert [each.requires_grad for each in (frozen, tracked, result)] == [False, True, True]
    tracked[0] += 1
    for each in (tracked * 1, copy.deepcopy(tracked), pickle.loads(pickled(tracked))):
        assert type(each) is torch.Tensor and not each.requires_grad
        assert each.numpy().tolist() == tracked.numpy().tolist() == [2, 1]


def test_tensors_in_a_tuple_are_no_other_form_of_different_ones():
    import torch

    x = torch.arange(3.0)
    assert not is_recast((x.repeat(2, 1), (x.sin(), x.tan())), (x.repeat(2, 1), (x.sin(), x.cos())))
