"""What a run has seen makes findings and unsafe fixes, and never a safe one."""

import pytest

from codemods.config import Settings
from codemods.engine.fix import migrate
from codemods.sources.discovery import discover
from codemods.verify.observing import sites_in

HEAD = """\
import yaml
from tensorflow import keras
c = yaml.safe_load(open("config.yaml"))
model = keras.Sequential()
"""


def migrated(workspace, line, seen, unsafe):
    root, settings = workspace.write({"a.py": HEAD + line}).folder, Settings((2, 4), unsafe=unsafe)
    tree = discover([root], settings)
    _, site = sites_in(root, tree.sources).keys[0]
    migration = migrate(tree, settings, observed={root / "a.py": {site: [seen]}})
    return migration, migration.changed.get(root / "a.py", tree.sources[root / "a.py"]).text


@pytest.mark.parametrize(
    ("line", "seen", "written"),
    [
        ("keras.layers.Dense(4, c['a'])", "'hard_sigmoid'", "keras2_activation(c['a'])"),
        ("model.compile(c.get('o'), 'mse')", "'rmsprop'", "RMSprop() if c.get('o') == "),
        ("getattr(keras.optimizers, c['o'])(0.1)", "'RMSprop'", "is keras.optimizers.RMSprop else"),
        (
            "cls = eval(c['o'])\ncls(lr=0.1)",
            "tensorflow.keras.optimizers.SGD",
            "(learning_rate=0.1)",
        ),
        ("keras.optimizers.Adam(**c['p'])", "{'lr': 0.1}", "for key, value in c['p'].items()}"),
    ],
)
def test_a_seen_value_gives_an_unsafe_fix(workspace, line, seen, written):
    migration, text = migrated(workspace, line, seen, unsafe=False)
    assert text == HEAD + line
    assert [finding.fix for finding in migration.left.findings] == ["unsafe"]
    migration, text = migrated(workspace, line, seen, unsafe=True)
    assert written in text
    assert not migration.left.findings


def test_a_fix_does_not_hide_another_seen_key(workspace):
    line = "keras.optimizers.SGD(**c['p'])"
    migration, text = migrated(workspace, line, "{'lr': 0.1, 'decay': 0.5}", unsafe=True)
    assert text == HEAD + line
    assert any("decay" in finding.message for finding in migration.left.findings)


@pytest.mark.parametrize("seen", ["'relu'", "...", "not python(", "len('is never run')"])
def test_other_values_give_nothing(workspace, seen):
    migration, _ = migrated(workspace, "keras.layers.Dense(4, c['a'])", seen, unsafe=True)
    assert not (migration.applied or migration.left.findings or migration.left.crashes)
