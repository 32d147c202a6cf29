"""Ways to use the marking app as its page does, and documents to hand in."""

import html
import json
import re
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from autograder.course.folder import ResultsFolder
from autograder.marking.access import Access
from autograder.marking.marking import Marking
from autograder.marking.publisher import publish
from autograder.marking.routes import create_app
from tests.course.small_course import rows_of
from tests.support import AUTOGRADER

RUBRIC = 'rubric: "- 1: Base case.\\n- 3: Step.\\n- -1: Sloppy.\\n- At most 2 for a picture alone."'
_TABS = count()


class Screen:
    """An answer as the app shows it."""

    def __init__(self, page):
        self.page = page
        found = re.findall(r"data-target='(.*?)'", page)
        self.targets = [json.loads(each) for each in found]
        self.students = sorted(each["student"] for each in self.targets)
        self.items = [int(n) for n in re.findall(r'name="item" value="(\d+)"', page)]
        self.data = {
            name: html.unescape(value) for name, value in re.findall(r'data-([\w-]+)="(.*?)"', page)
        }

    def decision(self, *keys, **parts):
        about = {"question": self.data["question"], "after": int(self.data["after"])}
        about |= {"out_of": self.data["out-of"] or None, "targets": self.targets}
        return about | {"items": [self.items[key - 1] for key in keys]} | parts


class App:
    def __init__(self, results):
        self.folder = ResultsFolder(results)
        self.marking, self.access = Marking(self.folder), Access("127.0.0.1")
        self.flask = create_app(self.marking, self.access, lambda: "")
        self.base = f"/{self.access.secret}/"

    def marker(self, name="ta1"):
        return Marker(self, name)

    def grades(self, column):
        assert not publish(self.folder)
        return {row["student"]: row[column] for row in rows_of(self.folder.grades)}


class Marker:
    def __init__(self, app, name):
        self.base, self.tab, self.client = app.base, str(next(_TABS)), app.flask.test_client()
        self.client.set_cookie("marker", name)

    def get(self, address, **query):
        return self.client.get(self.base + address, query_string=query or None)

    def post(self, address, body):
        headers = {"Origin": "http://localhost"}
        return self.client.post(self.base + address, json=body, headers=headers)

    def show(self, queue="proof", at=None, move="waiting", **more):
        position = {
            "tab": self.tab,
            "queue": queue,
            "at": at.data["at"] if at else "",
            "move": move,
        }
        response = self.post("show", position | more)
        assert response.status_code == 200, response.text
        return Screen(response.text)

    def save(self, screen, *keys, **parts):
        return self.post("save", screen.decision(*keys, **parts))

    def mark_all(self, queue="proof", typed="1"):
        """Gives the screens in the order in which they came."""
        screens = [self.show(queue)]
        while screens[-1].students:
            assert self.save(screens[-1], typed=typed).status_code == 200
            screens.append(self.show(queue, screens[-1]))
        return screens[:-1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@contextmanager
def running(results, *options):
    """The real command. Gives its process and its link."""
    command = [AUTOGRADER, "mark", results, "--no-browser", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as p:
        try:
            yield p, next(line.strip() for line in p.stdout if line.startswith("  http"))
        finally:
            p.terminate()
            p.stdout.read()  # It ends when the process that writes the sheets does.


def pdf(*pages, size=(612, 792), trailer=""):
    """Each page is its lines of text."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        text = (
            "BT /F 12 Tf 72 720 Td 100 TL " + " ".join(f"({each}) Tj T*" for each in lines) + " ET"
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}\n"
    return f"{content}{table}{end}%%EOF\n".encode()
