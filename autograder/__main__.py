"""The `autograder` command."""

import io
import os
import sys
from importlib import import_module

from autograder.errors import StaffError
from autograder.stack import with_room


def main() -> None:
    # Workers are processes; threads inside each would only make CPU times vary.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show η or w₀.
    try:
        code = with_room(_run, sys.argv[1:])
    except (StaffError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        code = 2 if isinstance(error, StaffError) else 1
    sys.stdout.flush()
    os._exit(code)  # Tearing down NumPy and pytest would add a tenth to a self-check.


def _run(args: list[str]) -> int:
    match args:
        # What the bundles and a cluster's workers call. It starts sooner without click.
        case ["run", "gradescope" | "autolab" | "cluster" as platform, *rest]:
            print(import_module(f"autograder.deploy.{platform}").run(*rest), end="")
            return 0
    from autograder.cli.group import exit_code

    return exit_code()


if __name__ == "__main__":
    # `python -m` puts the current folder, which may be a student's, first on the path.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
