"""The `autograder` command."""

import os
import sys


def main() -> None:
    # Workers are processes; threads inside each would only make CPU times vary.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    from autograder.commands.group import exit_code

    code = exit_code()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # Tearing down NumPy and pytest would add a tenth to a self-check.


if __name__ == "__main__":
    # `python -m` puts the current folder, which may be a student's, first on the path.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
