"""A submission's code as the child gets it, and what its text says about each question."""

import re

from autograder.errors import StudentError
from autograder.grading.reference import Reference
from autograder.grading.sources import (
    is_blank,
    is_harmless,
    is_overwritten,
    is_under_main,
    may_differ_with,
    reaches_out,
    rests_on_chance,
)
from autograder.intake.unused import doubt_about_work
from autograder.model import Outcome, Submission
from autograder.notebooks import as_module
from autograder.sandbox.module import STOPPED


class StudentCode:
    def __init__(self, submission: Submission, reference: Reference) -> None:
        assignment = reference.assignment
        self.reference, self.settings = reference, assignment.settings
        self._submission = submission
        given = {f"{name}.py": text.encode() for name, text in assignment.provided_sources.items()}
        # With notebooks as modules; and why any notebook is left out.
        self.files = {name: data for name, data in submission.files.items() if name not in given}
        self.faults: dict[str, str] = {}
        for file, module in {q.file: q.module for q in self.settings.questions.values()}.items():
            if file.endswith(".ipynb") and file in self.files:
                try:
                    self.files[path_of(module)] = as_module(self.files.pop(file), file)
                except StudentError as error:
                    self.faults[file] = error.reason
        self.files |= assignment.provided_data
        self._sources = [content for name, content in self.files.items() if name.endswith(".py")]
        # The student's own versions of provided modules, which grading does not use, and ours.
        self._replaced = {
            name: (submission.files[name], content)
            for name, content in (given | assignment.provided_data).items()
            if name.endswith(".py")
            and submission.files.get(name, content).split() != content.split()
        }

    def source_of(self, id_: str) -> bytes:
        return self.files.get(path_of(self.settings.questions[id_].module), b"")

    def is_harmless(self) -> bool:
        return all(map(is_harmless, self._sources))

    def reaches_out(self, id_: str) -> bool:
        return reaches_out(self.settings.function_of(id_), self.source_of(id_))

    def is_variable(self, id_: str) -> bool:
        name = self.settings.function_of(id_).partition(".")[0]
        return name not in self.reference.functions(self.settings.questions[id_].module)

    def is_named(self, id_: str) -> bool:
        """A question on what the file draws names nothing in it."""
        name = self.settings.function_of(id_).partition(".")[0]
        return name in self.reference.names(self.settings.questions[id_].module)

    def is_blank(self, id_: str) -> bool:
        question, name = self.settings.questions[id_], self.settings.function_of(id_)
        template = self.reference.modules.template_of(question.file)
        return self.is_named(id_) and is_blank(name, self.source_of(id_), template, self._sources)

    def doubt_if_blank(self, id_: str) -> str:
        return self._doubt_about_work(id_)

    def _doubt_about_work(self, id_: str, failure: Outcome | None = None) -> str:
        assignment = self.reference.assignment
        return doubt_about_work(self._submission, assignment, id_, self.is_variable(id_), failure)

    def is_template(self, id_: str) -> bool:
        """Whether its whole file is as it was handed out."""
        file, given = self.settings.questions[id_].file, self._submission.files
        return file in given and self.reference.modules.is_template(file, given[file])

    def doubt(self, id_: str, failure: Outcome) -> str:
        """Where the code that failed is not quite what its student ran."""
        name = self.settings.function_of(id_)
        source, names = self.source_of(id_), [name if self.is_named(id_) else ""]
        if self.settings.questions[id_].file.endswith(".ipynb"):  # A kernel does run that part.
            names += re.findall(r"NameError: name '(\w+)'", failure.feedback + failure.for_staff)
        if any(is_under_main(each, source) for each in names):
            return 'What stands under `if __name__ == "__main__":` is not run in grading.'
        if failure.mistake.endswith(f"does not define {name}.") and is_overwritten(name, source):
            return f"A later line gives the name {name} to a value."
        if failure.mistake.endswith(f"does not define {name}."):
            definition = re.compile(rb"(?:def|class) +%b\b" % re.escape(name.encode()))
            if any(map(definition.search, self._sources)):
                return f"{name} is defined in another file, or inside other code."
        if "attempted relative import" in failure.feedback + failure.for_staff:
            return "It was not run as a part of a package."
        for file, versions in self._replaced.items() if failure.mistake == STOPPED else ():
            if may_differ_with(name.partition(".")[0], self._sources, *versions):
                return f"It was run with the course's {file}, and not with yours."
        return self._doubt_about_work(id_, failure)

    def rests_on_chance(self, id_: str, right: list[str]) -> bool:
        """`right` are the questions that passed, or for which the reference stood in."""
        if not self.is_variable(id_):
            return False
        template = self.reference.modules.template_of(self.settings.questions[id_].file)
        name, *others = (
            self.settings.function_of(each) for each in (id_, *filter(self.is_variable, right))
        )
        return rests_on_chance(name.partition(".")[0], self.source_of(id_), template, others)

    def is_about_the_template(self, note: str, file: str) -> bool:
        """Everyone's notebook may import what only Jupyter has."""
        line = note.rpartition("\n")[2].strip().encode()
        template = self.reference.modules.template_of(file)
        return "No module named" in note and line in template.splitlines()


def path_of(module: str) -> str:
    return f"{module.replace('.', '/')}.py"
