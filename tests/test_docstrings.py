"""Every public function, class and method documents its parameters and result, with an example."""

import inspect
import re

import pytest
from documented import PUBLIC, run_examples

LONGEST_ANNOTATION = 90


def own_members(cls):
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else member
        if name[0] != "_" and getattr(function, "__module__", "").startswith("foldwise"):
            yield name, member


MEMBERS = {
    f"{path}.{name}": member
    for path, cls in PUBLIC.items()
    if inspect.isclass(cls)
    for name, member in own_members(cls)
}
PROPERTIES = {path: member for path, member in MEMBERS.items() if isinstance(member, property)}
CALLABLES = PUBLIC | {
    path: member for path, member in MEMBERS.items() if inspect.isfunction(member)
}


def section(text, title):
    found = re.search(rf"(?ms)^{title}\n-+\n(.*?)(?=^\w[\w ]*\n---+$|\Z)", text)
    return found[1] if found else ""


@pytest.mark.parametrize("path", CALLABLES)
def test_parameters_and_result_are_described(path):
    member = CALLABLES[path]
    text, signature = inspect.getdoc(member), inspect.signature(member)
    headings = re.findall(r"(?m)^(?! )([\w*, ]+?)(?: :.*)?$", section(text, "Parameters"))
    described = {name.strip("* ") for heading in headings for name in heading.split(",")} - {""}
    assert described == set(signature.parameters) - {"self"}
    if not inspect.isclass(member) and signature.return_annotation not in (None, "None"):
        assert section(text, "Returns") or section(text, "Yields")
    assert not re.search(r"(?m)^ *\$\w+$", text)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("path", CALLABLES)
def test_the_example_gives_what_it_shows(path):
    text = inspect.getdoc(CALLABLES[path])
    assert ">>>" in section(text, "Examples")
    run_examples(path, text)


@pytest.mark.parametrize("path", CALLABLES)
def test_the_source_is_found_and_the_signature_is_readable(path):
    member = CALLABLES[path]
    assert re.search(r"(?m)^ *(def|class) ", inspect.getsource(member))
    shown = [*map(str, inspect.signature(member).parameters.values())]
    shown.append(str(inspect.signature(member).return_annotation))
    assert [text for text in shown if len(text) > LONGEST_ANNOTATION or "numpy." in text] == []


def test_properties_say_what_they_are():
    assert [path for path, member in PROPERTIES.items() if not member.__doc__] == []
