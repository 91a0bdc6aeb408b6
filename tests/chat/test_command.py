import pytest
from django.core.management import CommandError, call_command

from crowd.management.commands import chat
from tests.chat.stand_ins import add_model


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("dagm", "--policy=rl --seed=0"),
        ("dagm:sl --act ask --json", "--policy=sl --seed=0 --act=ask --json"),
        ("dagm --policy sl", "--policy=sl --seed=0"),
        ("plato:no-switch", "--policy=rl --seed=0 --no-switch"),
        ("plato --no-switch", "--policy=rl --seed=0 --no-switch"),
    ],
)
def test_a_variant_s_name_does_what_its_option_does(project, monkeypatch, line, passed):
    folder, runs = project.trained_models.get(name=line.split()[0].partition(":")[0]).folder, []
    folder.mkdir(parents=True)
    monkeypatch.setattr(chat, "run_in_front", runs.append)
    call_command("chat", *line.split())
    assert runs == [["chat", str(folder), *passed.split()]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("plato:sl", "plato has no variant 'sl'. Chat with plato or plato:no-switch."),
        ("baseline:sl", "baseline has no variant 'sl'. Chat with baseline."),
        ("acts:sl", "Only plato and dagm models can talk"),
        ("absent:sl", "There is no model 'absent'"),
    ],
)
def test_a_variant_that_the_model_lacks_is_refused(project, name, message):
    add_model(project, "baseline", "dagm", acts=[])
    with pytest.raises(CommandError, match=message):
        call_command("chat", name)
