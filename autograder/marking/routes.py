"""The app's addresses. All but one lie under the link's secret."""

import getpass
import io
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

import msgspec
from flask import Flask, Response, abort, redirect, request, send_file
from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from autograder.course.grades import assignment_of, open_gradebook
from autograder.course.marks import mark_cell
from autograder.course.records import HOURS_LATE, decode
from autograder.course.similarity import Comparison
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.marking import screens
from autograder.marking.access import HEADERS, Access, is_from_own_page
from autograder.marking.documents import Documents, Unshowable
from autograder.marking.files import files_of, heading_tests, pages_of, text_of
from autograder.marking.marking import REPLACED, Decision, Marking, Overtaken, alias_of
from autograder.marking.queues import Move
from autograder.marking.tasks import UNDECIDED, task_on
from autograder.reports.pages.document import TEMPLATES, shared_script, shared_style

_HERE = Path(__file__).parent
_MAX_REQUEST_BYTES = 4 * 2**20
_MAX_NAME_LENGTH = 40
_A_YEAR = 365 * 24 * 3600


class Position(msgspec.Struct):
    """Where one browser tab is, and where it wants to go."""

    tab: str
    queue: str = ""
    at: str = ""
    move: Move = "stay"
    taken_out: tuple[str, ...] = ()


class ItemEdit(msgspec.Struct):
    question: str
    number: int | None
    text: str
    points: str


def create_app(
    marking: Marking, access: Access, problem: Callable[[], str], allow_unconfined: bool = False
) -> Flask:
    """`problem` says why the sheets and pages are out of date, if they are."""
    app = Flask(__name__, static_url_path=f"/{access.secret}/static")
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES
    site = _Site(marking, access, problem, allow_unconfined)
    held = marking.current()

    def route(path: str, view: Callable[..., Any], method: str = "GET") -> None:
        app.add_url_rule(f"{site.base}{path}", view_func=view, methods=[method])

    # These have the store to themselves. The rest may be slow, and take it only for a moment.
    route("", held(site.overview))
    route("mark", held(site.queue))
    route("name", held(site.ask_name))
    for page in (site.others, site.students, site.student):
        route(page.__name__, held(page))
    for action in (site.show, site.hold, site.save, site.undo, site.item):
        route(action.__name__, held(action), "POST")
    route("name", site.take_name, "POST")
    route("shared.<any(css,js):kind>", site.shared)
    route("pages", site.pages)
    route("page/<hash_>/<int:number>", site.page)
    route("text/<hash_>", site.text)
    route("download/<hash_>", site.download)
    route("similar", site.similar)
    route("pair", site.pair)
    app.add_url_rule("/open/<ticket>", view_func=site.open)
    app.before_request(site.admit)
    app.after_request(_with_headers)
    for kind in (StaffError, Unshowable, sqlite3.Error, msgspec.DecodeError, HTTPException):
        app.register_error_handler(kind, _refusal)
    return app


class _Site:
    def __init__(
        self, marking: Marking, access: Access, problem: Callable[[], str], allow_unconfined: bool
    ) -> None:
        self.marking, self.access, self.problem = marking, access, problem
        self.base = f"/{access.secret}/"
        self.documents = Documents(self._content, allow_unconfined)
        self._comparison: tuple[object, Comparison] | None = None
        self._comparing = threading.Lock()
        own = PrefixLoader({"app": FileSystemLoader(_HERE / "templates")})
        assert TEMPLATES.loader
        self.templates = TEMPLATES.overlay(loader=ChoiceLoader([own, TEMPLATES.loader]))
        self.templates.filters = TEMPLATES.filters | {
            "alias": alias_of,
            "cell": mark_cell,
            "time": lambda at: datetime.fromtimestamp(at).strftime("%d %b %H:%M"),
        }

    # Getting in

    def admit(self) -> None:
        if not self.access.is_own_host(request.headers.get("Host", "")):
            abort(403, "The app does not answer to this host name.")
        origin = f"{request.scheme}://{request.headers['Host']}"
        if not is_from_own_page(request.method, origin, dict(request.headers)):
            abort(403, "The app does not answer to other sites.")
        if request.endpoint != "open" and not self.access.has_secret(request.path.split("/")[1]):
            abort(403, "Use the link that `autograder mark` printed. Each start has a new one.")
        request.get_data()  # Now, so that nobody waits for the store while it arrives.

    def open(self, ticket: str) -> AnyResponse:
        if not self.access.takes_ticket(ticket):
            abort(403, "This address works once. Use the link that `autograder mark` printed.")
        response = redirect(self.base)
        with suppress(OSError, KeyError):  # An account may have no name.
            _remember(response, _marker() or getpass.getuser())
        return response

    def ask_name(self) -> str:
        return self._render("name")

    def take_name(self) -> AnyResponse:
        response = redirect(self.base + request.form.get("then", "").lstrip("/"), 303)
        _remember(response, request.form["name"])
        return response

    def shared(self, kind: str) -> Response:
        if kind == "css":
            return Response(shared_style(), mimetype="text/css")
        return Response(f"{shared_script()}export {{ fitFormulas }};", mimetype="text/javascript")

    # Marking

    def overview(self) -> str:
        return self._page("overview")

    def queue(self) -> str:
        return self._page("queue", name=self._known(request.args["queue"]))

    def show(self) -> str:
        position, marking = decode(request.get_data(), Position), self.marking
        name, queues = self._known(position.queue), marking.queues
        queues.taken_out.update(position.taken_out)
        batch = queues.find(name, position.at, position.move, position.tab, _named_marker())
        if not batch:
            return self._render("finished", name=name)
        work = screens.ShownTask(marking, batch[0])
        files = files_of(marking.store, batch[0].attempt.key)
        return self._render("answer", name=name, batch=batch, work=work, files=files)

    def others(self) -> str:
        if not (task := self.marking.queues.task(request.args["at"])):
            abort(404, REPLACED)
        return self._render("others", answers=screens.other_answers(self.marking, task))

    def hold(self) -> str:
        """Keeps an answer from other markers while a tab has it open. Gives the progress."""
        position = decode(request.get_data(), Position)
        self.marking.queues.claims.pop(position.tab, None)
        self.marking.queues.claim(position.at, position.tab, _named_marker())
        return self._render("progress", name=self._known(position.queue))

    def save(self) -> Response:
        return _json(self.marking.save(decode(request.get_data(), Decision), _named_marker()))

    def undo(self) -> Response:
        self.marking.undo(decode(request.get_data(), list[int]), _named_marker())
        return _json({})

    def item(self) -> Response:
        edit = decode(request.get_data(), ItemEdit)
        if edit.question not in self.marking.book.questions:
            abort(404, "There is no such question.")
        about = edit.question, edit.number, edit.text, edit.points.strip()
        return _json(self.marking.set_item(*about, _named_marker()))

    # Students and their files

    def students(self) -> str:
        return self._page("students")

    def student(self) -> str:
        marking = self.marking
        if not (id_ := marking.by_alias.get(request.args["id"])):
            abort(404, "There is no such student.")
        scores = marking.book.scores(id_)
        chosen = dict(enumerate(scores.attempts)).get(request.args.get("attempt", -1, int))
        graded = chosen or scores.contenders[0]
        tasks = (task_on(marking.book, id_, graded, each) for each in marking.book.markable)
        works = {task.question: screens.ShownTask(marking, task) for task in tasks}
        files = files_of(marking.store, graded.attempt.key)
        return self._page("student", scores=scores, graded=graded, works=works, files=files)

    def pages(self) -> Response:
        marking = self.marking
        with marking.current():
            files = files_of(marking.store, request.args["key"])
            titles = {id_: each.title for id_, each in marking.book.questions.items()}
            tests = heading_tests(request.args.get("question", ""), titles, marking.prompts)
        return _json(pages_of(files, self.documents, tests))

    def page(self, hash_: str, number: int) -> Response:
        response = Response(self.documents.page(hash_, number), mimetype="image/jpeg")
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response

    def text(self, hash_: str) -> Response:
        return Response(text_of(request.args["name"], self._content(hash_)), mimetype="text/plain")

    def download(self, hash_: str) -> Response:
        name = "".join(filter(str.isprintable, PurePosixPath(request.args["name"]).name))
        content = io.BytesIO(self._content(hash_))
        return send_file(content, "application/octet-stream", True, name or "file")

    # Similar work

    def similar(self) -> str:
        comparison = self._compared()
        with self.marking.current():
            return self._page("similar", comparison=comparison)

    def pair(self) -> str:
        comparison, wanted = self._compared(), request.args.getlist("id")
        for pair in comparison.pairs:
            if [alias_of(side[0]) for side in pair.students] == wanted:
                with self.marking.current():
                    matches = comparison.matches(pair, self.marking.book)
                    return self._page("pair", pair=pair, matches=matches)
        return abort(404, "These two are not among the similar pairs.")

    def _compared(self) -> Comparison:
        """It takes seconds, so it has a store of its own, and marking goes on meanwhile."""
        with self.marking.current():
            revision, folder = self.marking.revision, self.marking.folder
        with self._comparing:
            if not self._comparison or self._comparison[0] != revision:
                with closing(Store(folder.store)) as store:
                    book = open_gradebook(folder, store, lambda _: None)
                    if not (assignment := assignment_of(book)):
                        raise StaffError("Without the assignment, its template cannot be left out.")
                    self._comparison = revision, Comparison(book, assignment)
            return self._comparison[1]

    def _content(self, hash_: str) -> bytes:
        with self.marking.current():
            content: bytes | None = self.marking.store.content(hash_)
        return abort(404, "There is no such file.") if content is None else content

    def _known(self, queue: str) -> str:
        if queue not in self.marking.queues.by_name:
            abort(404, "There is no such queue.")
        return queue

    def _page(self, template: str, **context: object) -> str:
        """Whoever has given no name yet is asked for one first."""
        if _marker():
            return self._render(template, **context)
        return self._render("name", then=request.full_path.removeprefix(self.base))

    def _render(self, template: str, **context: object) -> str:
        return self.templates.get_template(f"app/{template}.html").render(
            context,
            marking=self.marking,
            book=self.marking.book,
            queues=self.marking.queues,
            marker=_marker(),
            problem=self.problem(),
            screens=screens,
            HOURS_LATE=HOURS_LATE,
            UNDECIDED=UNDECIDED,
        )


def _marker() -> str:
    name = "".join(filter(str.isprintable, unquote(request.cookies.get("marker", ""))))
    return name.strip()[:_MAX_NAME_LENGTH]


def _named_marker() -> str:
    return _marker() or abort(400, "The app does not know your name. Reload the page to give it.")


def _remember(response: AnyResponse, name: str) -> None:
    response.set_cookie("marker", quote(name[:_MAX_NAME_LENGTH]), _A_YEAR, samesite="Lax")


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refusal(error: Exception) -> Response:
    """As plain text, which a page can show as it is."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    if isinstance(error, Overtaken):
        return Response(str(error), 409, {"After": str(error.after)}, mimetype="text/plain")
    if isinstance(error, sqlite3.Error):
        return Response(f"The store cannot be used: {error}.", 503, mimetype="text/plain")
    return Response(str(error), 422, mimetype="text/plain")
