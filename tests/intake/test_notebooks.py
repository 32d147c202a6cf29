import json

import pytest

from autograder.notebooks import InvalidNotebook, as_module, read_cells


def python_of(source):
    cells = [{"cell_type": "markdown", "source": "x"}, {"cell_type": "code", "source": source}]
    lead, *lines = as_module(json.dumps({"cells": cells}).encode(), "a.ipynb").decode().splitlines()
    assert lead == "# %% a.ipynb, cell 2"
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("source", "python"),
    [
        ("%matplotlib inline\n!pip install 'x\ny = 1", "pass\npass\ny = 1"),
        ("if x:\n    files = !ls\n    np.sum?", "if x:\n    files = get_ipython()\n    pass"),
        ("!wget a \\\n  b\ny = 1", "pass\n\ny = 1"),
        ("%time x = f(\n  1)\ny = %time g()", "x = f(\n  1)\ny = g()"),
        ("%timeit -n 3 f()", "f()"),
        (">>> if x:\n...     y = (1,\n... 2)\n...", "if x:\n    y = (1,\n2)\n"),
        ("In [1]: if x:\n   ...:     %time y = 1", "if x:\n    y = 1"),
        ("%%time\nx = 1", "pass\nx = 1"),
        ("%%capture out\nx = 1", "pass\nx = 1"),
        ("%%bash\nls\n", "\n\n"),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        (["x = 1\n", "pip install numpy"], "x = 1\npass"),
    ],
)
def test_ipythons_lines_become_python_one_for_one(source, python):
    assert python_of(source) == python


@pytest.mark.parametrize(
    "source",
    [
        "x = (a\n     % 2\n     != 3)",
        "x = a \\\n    % 2",
        'text = """\n%s!\nwhy?\n"""',
        "x = ')'  # it's (\ny = [1\n% 2]",
        'def f():\n    """\n>>> f()\n... 1\n"""\n...',
        "ls = 1\ncd = ls  # what?",
    ],
)
def test_python_is_left_alone(source):
    assert python_of(source) == source


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [<<<<<<< HEAD', "not valid JSON"),
        (b"", "not valid JSON"),
        (b'{"cells": [{"cell_type": "code", "source": "\xe9"}]}', "UTF-8"),
        (b'{"a": ' + b"[" * 100_000, "not valid JSON"),
        (b'{"worksheets": []}', "format 4"),
    ],
    ids=["a conflict", "empty", "Latin-1", "nested", "format 3"],
)
def test_what_is_no_notebook_is_refused_with_the_cause(content, cause):
    with pytest.raises(InvalidNotebook, match=f"a.ipynb .*{cause}"):
        read_cells("a.ipynb", content)
