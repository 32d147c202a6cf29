"""Classes for a notebook, a model written as a class, and two PyTorch functions."""

import json
import re
import shutil
import textwrap
from dataclasses import replace
from pathlib import Path

from benchmarks.classroom import ROOT, Homework, choose

# In the order of the template's cells.
WEATHER_CELLS = {
    "clean": [
        'TMP = readings.<dropna(subset=["celsius"])|fillna(0)>\nclean = TMP',
        'TMP = readings["celsius"].notna()\nclean = readings[TMP]<|.iloc[1:]>',
    ],
    "means": [
        'TMP = clean.groupby("station")\nmeans = TMP["rain_mm"].<mean|sum>()',
        """TMP = clean["station"].unique()
        means = pd.Series({s: clean[clean.station == s].<rain_mm|celsius>.mean() for s in TMP})""",
    ],
    "anomalies": [
        """def anomalies(table):
            TMP = table<.groupby("station")["celsius"].transform("mean")|["celsius"].mean()>
            return table["celsius"] - TMP""",
        """def anomalies(table):
            TMP = table.groupby("station")["celsius"].<mean|max>()
            return table["celsius"] <-|+> table["station"].map(TMP)""",
    ],
    "plot_station": [
        """def plot_station(table, station):
            TMP = table[table["station"] <==|!=> station].sort_values("month")
            plt.plot(TMP["month"], TMP["celsius"], marker="o")
            plt.title(<f|>"Temperature at {station}")
            plt.xlabel("Month")
            plt.ylabel("Temperature (°C)")
            plt.show()""",
        """def plot_station(table, station):
            TMP = table.query("station == @station").sort_values("<month|celsius>")
            figure, axes = plt.subplots()
            axes.plot(TMP.month, TMP.celsius)
            axes.set(title=station, xlabel="Month"<, ylabel="°C"|>)""",
    ],
}
SCATTER = """for station, rows in clean.groupby("station"):
    plt.scatter(rows["celsius"], rows["rain_mm"], s={size}, label=station)
plt.xlabel("Temperature (°C)")
plt.ylabel("Rain (mm)")
plt.legend()"""


def notebook(number: int) -> tuple[str, str | None]:
    """The reference's notebook, with the student's own code in its five cells."""
    content = json.loads((WEATHER.root / "reference/lab.ipynb").read_text(encoding="utf-8"))
    _, *cells, _ = (each for each in content["cells"] if each["cell_type"] == "code")
    parts, buggy = choose(WEATHER_CELLS, number)
    sources = [*parts.values(), SCATTER.format(size=20 + number)]
    for cell, source in zip(cells, sources, strict=True):
        cell["source"] = source.splitlines(keepends=True)
    return json.dumps(content, indent=1), buggy


WEATHER = Homework(ROOT / "examples/weather", ("tables", "plots"), "lab.ipynb", "weather", notebook)


def write_weather_without_picture(folder: Path) -> Homework:
    """The cell that draws it is still run, but staff do not mark it."""
    settings = shutil.copytree(WEATHER.root, folder / "weather") / "grading.yaml"
    settings.write_text(re.sub(r" {6}scatter:\n( {8}.*\n)+", "", settings.read_text()))
    return replace(WEATHER, root=settings.parent)


SOFTMAX_HEADER = """import numpy as np


class Softmax:
    def __init__(self, features, classes, penalty=0.0):
        self.W = np.zeros((features, classes))
        self.penalty = penalty
"""
SOFTMAX_PARTS = {
    "probabilities": [
        """def probabilities(self, X):
            TMP = X @ self.W
            weights = np.exp(TMP< - TMP.max(axis=1, keepdims=True)|>)
            return weights / weights.sum(axis=<1|0>, keepdims=True)""",
        """def probabilities(self, X):
            TMP = <|->X.dot(self.W)
            return np.exp(TMP - np.logaddexp.reduce(TMP, axis=1)[:, None])""",
    ],
    "loss": [
        """def loss(self, X, y):
            TMP = self.probabilities(X)[np.arange(len(y)), y]
            return -np.log(TMP).<mean|sum>() + self.penalty * (self.W**2).sum()< / 2|>""",
        """def loss(self, X, y):
            TMP = [-np.<log|log2>(row[label]) for row, label in zip(self.probabilities(X), y)]
            return np.mean(TMP) + 0.5 * self.penalty * np.linalg.norm(self.W)< ** 2|>""",
    ],
    "gradient": [
        """def gradient(self, X, y):
            TMP = self.probabilities(X) - np.eye(self.W.shape[1])[y]
            return X.T @ TMP< / len(y)|> + self.penalty * self.W""",
        """def gradient(self, X, y):
            TMP = self.probabilities(X)
            TMP[np.arange(len(y)), y] -= 1
            return X.T.dot(TMP) / len(X) + <|2 * >self.penalty * self.W""",
    ],
    "fit": [
        """def fit(self, X, y, steps=100, rate=0.5):
            if len(X) != len(y):
                <raise ValueError("X and y differ in length")|return self>
            for TMP in range(steps<| - 1>):
                self.W = self.W - rate * self.gradient(X, y)
            return self""",
    ],
    "classify": [
        """def classify(X, y, X_new):
            def features(points):
                return np.column_stack([np.ones(len(points)), np.hypot(*points.T) - 2])

            TMP = Softmax(2, 3).fit(features(X), y, steps=60, rate=3)
            return TMP.probabilities(features(X_new)).<argmax|argmin>(axis=1)""",
    ],
}


def softmax(number: int) -> tuple[str, str | None]:
    parts, buggy = choose(SOFTMAX_PARTS, number)
    *methods, classify = parts.values()
    indented = [textwrap.indent(each, "    ") for each in methods]
    return "\n\n".join([SOFTMAX_HEADER, *indented, classify]) + "\n", buggy


SOFTMAX = Homework(ROOT / "examples/softmax", ("model",), "models/softmax.py", "softmax", softmax)

# By function: its parameters, the body of its cases, and its versions.
TORCH_FUNCTIONS = {
    "attention": (
        "Q, K, V",
        """for batch, queries, keys, width in (1, 5, 7, 8), (4, 16, 24, 32), (8, 32, 32, 64):
        yield tuple(torch.randn(batch, rows, width) for rows in (queries, keys, keys))""",
        [
            """TMP = Q @ K.transpose(1, 2)< / K.shape[2] ** 0.5|>
        return torch.softmax(TMP, dim=<2|1>) @ V""",
            """TMP = torch.bmm(Q, K.mT) / Q.size(<-1|1>) ** 0.5
        return torch.bmm(TMP.<softmax(-1)|sigmoid()>, V)""",
        ],
    ),
    "train": (
        "net, X, y, epochs",
        """nn = torch.nn
    net = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10))
    yield net, torch.randn(2048, 64), torch.randint(10, (2048,)), 10""",
        [
            """from copy import deepcopy
        nn, TMP = torch.nn, deepcopy(net)
        optimizer = torch.optim.<Adam|Adamax>(TMP.parameters())
        for _ in range(epochs):
            for rows, labels in zip(X.split(64), y.split(64)):
                <optimizer.zero_grad()|pass>
                nn.functional.cross_entropy(TMP(rows), labels).backward()
                optimizer.step()
        return TMP(X[:8]).detach()"""
        ],
    ),
}
TORCH_FILES = {
    "grading.yaml": """
format: 1
title: PyTorch
seed: 417730958126
packages: [torch]
sections:
  code:
    questions:
      {name}: {{points: 1, file: hw.py}}
""",
    "student_template/hw.py": """
import torch

def {name}({parameters}):
    raise NotImplementedError
""",
    "reference/cases/hw.py": """
import torch

def {name}(rng, hidden):
    {cases}
""",
    "reference/graders/test_hw.py": """
from autograder import assert_close, grades

@grades("{name}")
def test_{name}(student, reference, case):
    assert_close(student.{name}(*case), reference.{name}(*case))
""",
}


def write_torch(folder: Path, name: str) -> Homework:
    parameters, cases, versions = TORCH_FUNCTIONS[name]

    def submission(number: int) -> tuple[str, str | None]:
        parts, buggy = choose({name: versions}, number)
        body = textwrap.indent(parts[name], "    ")
        return f"import torch\n\n\ndef {name}({parameters}):\n{body}\n", buggy

    for path, text in TORCH_FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text.format(name=name, parameters=parameters, cases=cases))
    (folder / "reference/hw.py").write_text(submission(0)[0])
    return Homework(folder, ("code",), "hw.py", "tensors", submission)
