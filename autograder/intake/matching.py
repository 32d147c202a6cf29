"""Decides which of a student's files is which, and when staff must decide instead."""

import re
from contextlib import ExitStack, suppress
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import TEMPLATE, Assignment
from autograder.errors import StaffError
from autograder.intake.answers import is_source
from autograder.intake.answers.notes import SENT_APART, without_citations
from autograder.intake.archives import MB
from autograder.intake.companions import Companions, Mentions, folded, with_what_it_names
from autograder.intake.contents import MAX_FILE_BYTES, Contents, Item, Parts
from autograder.intake.expected import (
    PEEK_BYTES,
    Expected,
    ExpectedFile,
    is_document,
    is_prose,
    tidy,
)
from autograder.intake.listing import listed
from autograder.intake.rivals import is_rival, is_set_aside
from autograder.intake.tree import File, Folder, Node, Refusal, on_disk
from autograder.model import Submission

# Any other kind of file may hold written answers.
_NO_PROSE = re.compile(
    r".*\.(py[ciw]?|[ct]sv|data?|names|jsonl?|np[yz]|mat|pkl|pickle|p|pth?|h5|parquet|arff|joblib"
    r"|bin|log|out|ya?ml|toml|ini|cfg|lock|sh|sty|cls|bib)|makefile",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"pyproject\.toml|environment\.ya?ml|.*\.(lock|sty|cls|bib)", re.IGNORECASE)
_MADE_BY_LATEX = (".aux", ".toc", ".fls", ".fdb_latexmk", ".synctex.gz")
_LOG_OF_LATEX = re.compile(rb"This is \w*TeX|\\BOOKMARK")
_NAMED_AS_A_NOTE = re.compile(
    r"(?i)readme|collab|partner|author|licen|pledge|hono|late|hours|todo|usage|install"
)
# Few files have any of these, which saves the slower searches.
_MAY_POINT = b"://", b"ubmi", b"pload", b"mailed", b"hand"
_HEAD_BYTES = 4096
_CODE = re.compile(
    rb"(?m)\bdef \w{1,99}\(|^[ \t]{2,99}return\b|^```py|\bimport numpy|^\w{1,99} = .{0,99}\w\.\w+\("
)
_WORDS = re.compile(rb"[a-zA-Z]{2} [a-zA-Z]{2,} [a-zA-Z]{2}")
# What a file is when it has been renamed or saved wrongly, by how it starts.
_SIGNATURES = {
    "a PDF": rb"%PDF-",
    "rich text": rb"\{\\rtf",
    "a picture": rb"\x89PNG|\xff\xd8\xff(?s:...)(?:JFIF|Exif)",
    "a Word file or a zip": rb"PK\x03\x04",
    "a web page": rb"\s*<(?i:!doctype html|html)",
    "a notebook": rb'\s*\{\s*"(?:cells|nbformat|metadata)"',
    "a Git LFS pointer": rb"version https://git-lfs",
}
_SIGNATURE = re.compile(b"|".join(b"(%b)" % start for start in _SIGNATURES.values()))
# Those that no data file starts like.
_DOCUMENTS = "a PDF", "rich text", "a picture"
_NO_MENTIONS = Mentions([])


def read_submission(path: Path, assignment: Assignment) -> Submission:
    """One submission: a folder, an archive or a file."""
    expected = Expected(assignment)
    return match_files(root_of(path, expected), expected)


def read_own_work(path: Path, assignment: Assignment) -> Submission:
    """For a student's own check, in which a lone file brings the other files that are asked for."""
    expected = Expected(assignment)
    if not (beside := _asked_for_beside(path, expected)):
        return read_submission(path, assignment)
    paths = [each.absolute() for each in (path, *beside)]
    nodes = {node.name: node for each in paths for node in with_what_it_names(each, expected)}
    nodes |= {each.name: on_disk(str(each)) for each in paths}  # Even if one withholds another.
    return match_files(Folder(path.name, list(nodes.values())), expected)


def _asked_for_beside(path: Path, expected: Expected) -> list[Path]:
    if not path.is_file() or not isinstance(file := on_disk(str(path)), File) or file.is_archive:
        return []
    others = [each for each in expected.files if not expected.stands_for(file, each)]
    names = [each.base_name for each in others]
    names += (f"{each.stem}.tex" for each in others if not each.is_code)
    return [each for each in map(path.with_name, names) if each.is_file()]


def root_of(path: Path, expected: Expected) -> Node:
    if not path.exists():
        raise StaffError(f"There is no file or folder {path}.")
    # A student's cv.py may be a link to anything, even when staff name it through a wildcard.
    node = on_disk(str(path.resolve() if path.is_dir() else path.absolute()))
    if isinstance(node, File) and expected.names(node):
        try:
            return Folder(node.name, with_what_it_names(path.absolute(), expected))
        except (Refusal, OSError):
            return node  # Matching will meet the same refusal, and report it.
    return node


def match_files(root: Node, expected: Expected) -> Submission:
    try:
        with ExitStack() as stack:
            return _Matcher(Contents(root, stack), expected).submission()
    except Refusal as refusal:
        return Submission({}, {each.name: str(refusal) for each in expected.files})


class _Matcher:
    def __init__(self, contents: Contents, expected: Expected) -> None:
        self.contents, self.expected = contents, expected
        self.items = [item for item in contents.items if not expected.is_ours(item.file)]
        self.misnamed = [item for item in self.items if not expected.names(item.file)]
        self.chosen: dict[str, Item] = {}
        self.doubts: dict[str, str] = {}
        self.doubts_if_blank: dict[str, str] = {}
        self.notes: list[str] = []
        self.mentions = _NO_MENTIONS
        self._changed: dict[Item, bool] = {}
        self.in_tools = [
            item
            for item in contents.in_tools
            if (TEMPLATE in item.folder or expected.holds_work(item.file)) and self.is_changed(item)
        ]

    def submission(self) -> Submission:
        worked = {each.name for each in self.expected.files if self.find(each)}
        if self.contents.damaged and not worked:
            raise Refusal(" ".join(self.contents.damaged.values()))
        taken = {each.name: self.take(each) for each in self.expected.files}
        graded = {name: item for name, item in taken.items() if item}
        contents = self.contents
        has_others = any(item.path not in graded for item in contents.items)
        if has_others or contents.archives or contents.hidden:
            self.mentions = Mentions(item.code for item in self.items)
        companions = Companions(graded, self.homes(), self.mentions)
        companions.add(self.to_bring(graded), contents)
        unread = self.unread()
        self.notes += contents.damaged.values()
        for each in self.expected.files:
            if (item := graded.get(each.name)) and not _is_in_package(item, each):
                beside = [i for i in self.items if i.folder == item.folder]
                modules = [i for i in beside if i.file.suffix == ".py" and i is not item]
                companions.add_to_package("/".join(each.package), modules)
            if each.name not in self.doubts:
                self.look_elsewhere(each, each.name in worked, unread, companions)
        has_work = bool(self.items or self.doubts)
        return Submission(
            companions.files if has_work else {},
            self.doubts,
            self.doubts_if_blank,
            (*companions.left_out, *map(companions.path_of, contents.damaged)),
            (*self.notes, *companions.notes),
        )

    def find(self, wanted: ExpectedFile) -> bool:
        """Whether there is work for this file. The untouched template is graded, but is none."""
        named = [item for item in self.items if wanted.is_named_by(item.file)]
        if len(named) > 1:
            named = [item for item in named if _is_in_package(item, wanted)] or named
            named.sort(key=lambda item: (len(item.folder), item.file.name != wanted.base_name))
        worked = _distinct(named, wanted)
        if not any(item.content.strip() for item in worked):
            named += (lookalikes := self.lookalikes(wanted))
            worked = (
                _distinct(lookalikes, wanted)
                or self.notebooks_for(wanted)
                or self.scripts_for(wanted)
            )
        if worked:
            self.choose(wanted, worked)
        elif named:
            self.chosen[wanted.name] = named[0]
        return bool(worked)

    def choose(self, wanted: ExpectedFile, worked: list[Item]) -> None:
        """Of two versions, only their student can say which is meant: by a name such as old/."""
        first = next((item for item in worked if is_set_aside(worked[0], item)), worked[0])
        self.chosen[wanted.name] = first
        paths = {item.path for item in worked}
        others = [item for item in worked if item is not first]
        others += [i for i in self.misnamed if i.path not in paths and is_rival(i, first, wanted)]
        others = [item for item in others if not self.expected.has_other_use(item.path, wanted)]
        if backups := [item for item in others if is_set_aside(item, first)]:
            self.notes.append(f"Graded {first.path}, and not {listed(backups, 5)}.")
        if rivals := [item for item in others if item not in backups]:
            candidates = listed([first, *rivals], 5)
            self.doubts[wanted.name] = f"Several files could be {wanted.name}: {candidates}."

    def lookalikes(self, wanted: ExpectedFile) -> list[Item]:
        right_type = [item for item in self.misnamed if wanted.may_be(item.file)]
        if right_type and len(self.items) == 1:
            modules = [each for each in self.expected.files if each.is_code]
            if modules[:1] == [wanted] and (len(modules) == 1 or not self.items[0].content.strip()):
                return right_type
        return [item for item in right_type if wanted.content_pattern.search(item.content)]

    def notebooks_for(self, wanted: ExpectedFile) -> list[Item]:
        """The code of a cv.ipynb handed in for cv.py, unless a magic hides one of its functions."""

        def is_whole(item: Item) -> bool:
            cells = notebooks.read_cells(item.path, item.content)
            typed = "\n".join(cell.source for cell in cells if cell.kind == "code").encode()
            return wanted.content_pattern.findall(typed) == wanted.content_pattern.findall(
                item.code
            )

        return [
            item.holding(item.code)
            for item in self.items
            if item.file.suffix == notebooks.SUFFIX
            and wanted.name_pattern.fullmatch(item.file.stem + ".py")
            and wanted.content_pattern.search(item.code)
            and is_whole(item)
        ]

    def scripts_for(self, wanted: ExpectedFile) -> list[Item]:
        """A lab.py exported from lab.ipynb, or else a script with its functions, as one cell."""
        scripts = [item for item in self.items if wanted.is_notebook and item.file.suffix == ".py"]
        named = [
            e for e in scripts if wanted.name_pattern.fullmatch(e.file.stem + notebooks.SUFFIX)
        ]
        alike = (
            e for e in scripts if e in self.misnamed and wanted.content_pattern.search(e.content)
        )
        found = []
        for item in named or alike:
            with suppress(UnicodeDecodeError):
                cell = notebooks.Cell(1, "code", item.content.decode("utf-8-sig"))
                found.append(item.holding(notebooks.without_outputs([cell])))
        return found

    def take(self, wanted: ExpectedFile) -> Item | None:
        """What is to be graded under this name."""
        name, item = wanted.name, self.chosen.get(wanted.name)
        if not item or name in self.doubts:
            return None
        if item.path != name:
            self.notes.append(f"Graded {item.path} as {name}.")
        if wanted.is_notebook:
            try:
                cells = notebooks.read_cells(item.path, item.content)
            except notebooks.InvalidNotebook as error:
                self.doubts[name] = error.reason
                return None
            if item.file.size > MAX_FILE_BYTES:
                item = self.chosen[name] = item.holding(notebooks.without_outputs(cells))
        elif kind := _kind_of(item.content):
            self.doubts[name] = f"{item} is {kind}, and not the plain text of {name}."
        if item.file.size > MAX_FILE_BYTES:
            self.doubts[name] = f"{item} is larger than {MAX_FILE_BYTES // MB} MB."
            return None
        return item

    def homes(self) -> list[Parts]:
        """The folders that the other files' paths start from."""
        found = [each for each in self.expected.files if each.name in self.chosen]
        homes = []
        for each in [each for each in found if each.is_code] or found:
            item = self.chosen[each.name]
            inner = len(each.package) if _is_in_package(item, each) else 0
            homes.append(item.folder[: len(item.folder) - inner])
        if homes:
            return list(dict.fromkeys(homes))
        folders = [item.folder for item in self.items]
        levels = zip(*folders, strict=False)
        depth = next((n for n, names in enumerate(levels) if len(set(names)) > 1), None)
        return [min(folders, key=len, default=())[:depth]]

    def to_bring(self, graded: dict[str, Item]) -> list[Item]:
        """All but the graded files, their blank copies, and the handout's own machinery."""

        def is_wanted(item: Item) -> bool:
            file = item.file
            if self.expected.is_ours(file):
                is_top = file.name.lower() in self.expected.provided and item.folder in self.homes()
                if is_top or file.suffix == ".py":
                    has_work = self.expected.holds_work(file) and self.is_changed(item)
                    # Grading uses the course's copy, but has to know that this one differs.
                    is_edited = is_top and file.suffix == ".py" and self.is_changed(item)
                    return has_work or is_edited or (is_used(item) and not is_top)
                return self.is_edited(item) or is_used(item)
            names = [name for name, each in graded.items() if each.path == item.path]
            if names and (file.suffix != notebooks.SUFFIX or names[0].endswith(file.suffix)):
                return is_used(item) and not names[0].endswith(file.name)
            is_work = file.suffix in (".tex", notebooks.SUFFIX) or item not in self.misnamed
            return not is_work or self.is_changed(item)

        def is_used(item: Item) -> bool:
            return item.file.name in self.mentions

        archives = filter(is_used, self.contents.archives)
        apart = *self.contents.hidden, *self.in_tools
        return [*filter(is_wanted, self.contents.items), *archives, *apart]

    def is_changed(self, item: Item) -> bool:
        if item not in self._changed:
            is_large = self.expected.is_too_large_to_be_ours(item.file)
            is_ours = not is_large and self.expected.is_unchanged(item.file, item.content)
            self._changed[item] = not is_ours
        return self._changed[item]

    def is_edited(self, item: Item) -> bool:
        """Whether it is a README that a student has written in."""
        return item.file.name.lower().startswith("readme") and self.is_changed(item)

    def unread(self) -> list[Item]:
        """The files that the student has made or changed. Any may hold work that is not graded."""
        return [
            item
            for item in (*self.contents.items, *self.contents.hidden_work, *self.in_tools)
            # An empty document is an upload that failed, which staff should know of.
            if (item.file.size or is_document(item.file.name))
            and not _is_made_by_latex(item.file)
            and self.is_changed(item)
        ]

    def look_elsewhere(
        self, wanted: ExpectedFile, has_work: bool, unread: list[Item], others: Companions
    ) -> None:
        """Work that may be in a file which was not read is never a silent 0."""
        name, own = wanted.name, self.chosen.get(wanted.name)
        if wanted.is_code and (used := sorted(filter(self.is_used_path, others.clashes))):
            self.doubts[name] = f"Several files could be the {used[0]} that the code uses."
            return
        # `read_answers` has doubts of its own about these.
        read = set() if wanted.is_code else set(filter(is_source, others.files)) - {name}
        # A notebook is read under the name that was asked for, whatever an upload made of it.
        renamed = {i.path for as_, i in self.chosen.items() if as_ in read and is_source(i.path)}
        suspects: list[object] = [
            item
            for item in unread
            if not (own and _is_same(own, item))
            and not (read and (item.path in renamed or others.path_of(item.parts) in read))
            and self.may_hold(item, wanted)
        ]
        suspects += sorted(map("/".join, {*self.contents.unlisted, *self.contents.damaged}))
        if not (has_work or read):
            suspects += [each for each in self.contents.checkpoints if _keeps_work(each, wanted)]
        if not (suspects or self.chosen or any(map(is_source, others.files))):
            suspects += [item for item in self.items if self.is_changed(item)]
        if wanted.is_code and not suspects:
            suspects += self.pointing_away(unread)
        if not suspects:
            return
        if has_work or read:
            self.doubts_if_blank[name] = (
                f"This is blank, but the work may be in {listed(suspects, 5)}."
            )
        else:
            state = "has no work in it" if own else "was not handed in"
            self.doubts[name] = f"{name} {state}, but the work may be in {listed(suspects, 5)}."

    def is_used_path(self, path: str) -> bool:
        return path not in self.chosen and path.rpartition("/")[2] in self.mentions

    def pointing_away(self, items: list[Item]) -> list[Item]:
        """Those in which the student has typed a link, or says that the code was sent apart."""
        typed = (item for item in items if item.file.suffix in (".py", ".md", ".tex", ".txt"))
        linked = (item for item in typed if any(map(item.content.__contains__, _MAY_POINT)))
        added = ((i, self.expected.added_to(i.file).decode(errors="replace")) for i in linked)
        return [
            item
            for item, text in added
            if "://" in without_citations(text) or SENT_APART.search(text)
        ]

    def may_hold(self, item: Item, wanted: ExpectedFile) -> bool:
        file, traces = item.file, self.expected.traces
        is_module = file.suffix != notebooks.SUFFIX and bool(item.code)
        is_text = not is_module and not _NO_PROSE.fullmatch(file.name)
        if not is_module and self.expected.is_ours(file):
            could = self.is_edited(item) and (
                self.lists_code(item) if wanted.is_code else not self.is_note(file)
            )
            if file.name.lower() in self.expected.provided and not wanted.is_code:
                return traces.in_data(self.expected.added_to(file), is_used=False)
        elif is_module and (item in self.chosen.values() or self.is_helper(item, wanted)):
            could = False
        elif wanted.is_code and _is_a_plot(file):
            return False
        elif (
            is_document(file.name)
            or file.suffix in (".rar", ".7z", ".icloud")
            or (not is_text and _kind_of(file.read(_HEAD_BYTES)) in _DOCUMENTS)
        ):
            could = True
        elif self.is_data(item):
            return not wanted.is_code and traces.in_data(file.read(PEEK_BYTES), is_used=True)
        elif is_module and wanted.is_code and self.tries_out(item, wanted):
            could = False
        elif file.is_sealed or file.is_archive or wanted.is_hinted_by(file):
            could = True
        elif is_module:
            could = wanted.is_code or self.expected.prints_other_work(item.code)
        elif wanted.is_code and (is_prose(file.name) or file.suffix == ".txt"):
            could = _has_code(item) if file.suffix == notebooks.SUFFIX else self.lists_code(item)
        else:  # For code, this may be a program in another language.
            is_a_script = wanted.is_code and file.size <= _HEAD_BYTES and self.lists_code(item)
            could = is_a_script or (is_text and not self.is_note(file))
        if could or ((is_module or is_text) and self.defines_any(item, wanted)):
            return True
        if wanted.is_code:
            return False
        if is_module:  # `read_answers` looks inside those that are brought.
            return self.expected.is_ours(file) and traces.in_code(item.content)
        if file.name == "requirements.txt":
            return traces.in_code(b"\n".join(re.findall(rb"#.*", self.expected.added_to(file))))
        # The handout's grading.yaml names every question.
        is_data = not (is_text or self.expected.is_ours(file) or _SETTINGS.fullmatch(file.name))
        return is_data and traces.in_data(file.read(PEEK_BYTES), is_used=False)

    def defines_any(self, item: Item, wanted: ExpectedFile) -> bool:
        """Other than a name, such as `main`, that its own template has too."""
        own = (
            e for e in self.expected.files if e is not wanted and self.chosen.get(e.name) is item
        )
        given = {name for each in own for name in wanted.content_pattern.findall(each.template)}
        return not given.issuperset(wanted.content_pattern.findall(item.content))

    def tries_out(self, item: Item, wanted: ExpectedFile) -> bool:
        """Whether it imports the graded module, as a test does. `unused` looks inside it."""
        is_beside = wanted.name in self.chosen and item.file.name.endswith(".py")
        return is_beside and wanted.stem in Mentions([item.code]).modules

    def lists_code(self, item: Item) -> bool:
        return bool(_CODE.search(item.content) and _CODE.search(self.expected.added_to(item.file)))

    def is_note(self, file: File) -> bool:
        """Whether it is a README, a collaborators.txt or the like, that says no more than that."""
        is_named = _NAMED_AS_A_NOTE.match(file.name)
        return bool(is_named) and not self.expected.traces.in_text(self.expected.added_to(file))

    def is_data(self, item: Item) -> bool:
        """Whether the code names it or it calls itself data, and it has no sentence in it."""
        name = folded(item.file.name)
        is_named = name in self.mentions.names or ("data" in name and name.endswith(".txt"))
        if not is_named or item.code or is_source(name):
            return False
        is_binary = item.file.is_sealed or _NO_PROSE.fullmatch(name)
        return bool(is_binary) or not _WORDS.search(item.file.read(_HEAD_BYTES))

    def is_helper(self, item: Item, wanted: ExpectedFile) -> bool:
        """Whether the module has a plain purpose other than being one of the expected files."""
        file = item.file
        is_in_package = not self.mentions.modules.isdisjoint(item.folder)
        is_imported = file.name in self.mentions or is_in_package or file.name == "__init__.py"
        is_given = self.expected.is_ours(file) or self.expected.has_other_use(item.path, wanted)
        return is_imported or is_given or self.expected.names(file)


def _kind_of(content: bytes) -> str:
    found = _SIGNATURE.match(content)
    return list(_SIGNATURES)[found.lastindex - 1] if found and found.lastindex else ""


def _is_a_plot(file: File) -> bool:
    """matplotlib signs the pictures that it saves."""
    return file.suffix in (".png", ".svg") and b"matplotlib.org" in file.read(_HEAD_BYTES)


def _is_made_by_latex(file: File) -> bool:
    if file.suffix in (".log", ".out"):
        return bool(_LOG_OF_LATEX.match(file.read(_HEAD_BYTES)))
    return file.name.lower().endswith(_MADE_BY_LATEX)


def _is_in_package(item: Item, wanted: ExpectedFile) -> bool:
    return not wanted.package or item.folder[-len(wanted.package) :] == wanted.package


def _keeps_work(checkpoint: Item, wanted: ExpectedFile) -> bool:
    file = checkpoint.file
    name = re.sub(r"-checkpoint(?=\.)|^\.|\.sw[op]$", "", file.name)
    is_its_copy = wanted.name_pattern.fullmatch(name)
    return bool(is_its_copy) and (
        file.size > MAX_FILE_BYTES or not wanted.is_untouched(checkpoint.content)
    )


def _is_same(one: Item, other: Item) -> bool:
    if one.path == other.path:
        return True
    is_near = max(one.file.size, other.file.size) <= 2 * min(one.file.size, other.file.size) + 8
    return is_near and tidy(one.content) == tidy(other.content)


def _has_code(notebook: Item) -> bool:
    try:
        cells = notebooks.read_cells(notebook.path, notebook.content)
    except notebooks.InvalidNotebook:
        return True
    return any(cell.kind == "code" and cell.source.strip() for cell in cells)


def _distinct(items: list[Item], wanted: ExpectedFile) -> list[Item]:
    """Without copies of the template, or of one another."""
    worked = [item for item in items if not wanted.is_untouched(item.content)]
    if len(worked) < 2:
        return worked
    first_with: dict[bytes, Item] = {}
    for item in worked:
        first_with.setdefault(tidy(item.content), item)
    return list(first_with.values())
