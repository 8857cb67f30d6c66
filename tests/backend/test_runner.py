"""`python -m foldwise` runs a program as `python` would, under the patch."""

import subprocess
import sys

import pytest

import foldwise as fw

PROGRAM = """
import pickle, sys
import neighbour
from sklearn.metrics import f1_score
from sklearn.preprocessing import minmax_scale

class Model:
    pass

print(__name__, __file__, sys.argv, sys.path[0], len(pickle.dumps(Model())))
print(sorted(globals()), __doc__, __package__, __spec__, __builtins__, type(__loader__))
print(minmax_scale([1, 6])[1], file=sys.stderr)
try:
    f1_score([0], [0], average="mean")
except ValueError:
    sys.exit(3)
"""
ARGUMENTS = ["a b", "--verbose", "-m", "--", "-h"]
SPAWNING = """
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
import foldwise
from sklearn.preprocessing import minmax_scale

class Job:
    def run(self):
        return self, minmax_scale([1, 6])[1]

if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=foldwise.patch) as pool:
        job, top = pool.submit(Job().run).result()
    print(type(job) is Job, top)
"""

either_way = pytest.mark.parametrize("command", [["job.py"], ["-m", "job"]], ids=" ".join)


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "neighbour.py").touch()
    (tmp_path / "jobs" / "job.py").write_text(PROGRAM)
    return tmp_path


def test_a_script_sees_what_python_would_show_it(project):
    plain = python("jobs/job.py", *ARGUMENTS, cwd=project)
    patched = python("-m", "foldwise", "jobs/job.py", *ARGUMENTS, cwd=project)
    assert (patched.returncode, patched.stdout) == (3, plain.stdout)
    assert (plain.stderr, patched.stderr) == ("1.0000000000000002\n", "1.0\n")


def test_a_module_is_run_and_verbose_ends_with_the_calls(project):
    folder = project.resolve() / "jobs"
    done = python("-m", "foldwise", "--verbose", "-m", "job", *ARGUMENTS, cwd=folder)
    path = str(folder / "job.py")
    assert done.returncode == 3
    assert done.stdout.startswith(f"__main__ {path} {[path, *ARGUMENTS]} {folder}")
    assert [" ".join(line.split()) for line in done.stderr.splitlines()[:5]] == [
        "1.0",
        "foldwise: 1 ran natively",
        "1 minmax_scale",
        "foldwise: 1 handed back to scikit-learn",
        "1 f1_score: invalid parameters",
    ]
    assert "only calls of the metrics, splitters and scalers that foldwise has" in done.stderr


def test_the_version_is_printed(tmp_path):
    assert python("-m", "foldwise", "--version", cwd=tmp_path).stdout.split() == [
        "foldwise",
        fw.__version__,
    ]


@either_way
def test_a_failing_program_shows_its_traceback_and_is_main_to_the_end(tmp_path, command):
    (tmp_path / "job.py").write_text(
        "import atexit, sys\n"
        "answer = 42\n"
        "atexit.register(lambda: print(sys.modules['__main__'].answer))\n"
        "raise KeyError('lost')\n"
    )
    done = python("-m", "foldwise", *command, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "42\n")
    assert done.stderr.endswith("KeyError: 'lost'\n")


@either_way
def test_a_programs_classes_travel_to_spawned_processes_and_back(tmp_path, command):
    (tmp_path / "job.py").write_text(SPAWNING)
    done = python("-m", "foldwise", *command, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "True 1.0\n", "")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "name a script"),
        (["absent.py"], 2, "can't open file"),
        (["-m", "absent"], 1, "No module named absent"),
    ],
)
def test_a_bad_command_is_refused(tmp_path, arguments, code, message):
    done = python("-m", "foldwise", *arguments, cwd=tmp_path)
    assert done.returncode == code
    assert message in done.stderr
    assert "Traceback" not in done.stderr
