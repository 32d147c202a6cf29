import pytest

from tests.course.small_course import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
