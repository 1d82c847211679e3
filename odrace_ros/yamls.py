"""YAML as people mean it."""

import re
from pathlib import Path
from typing import Any, cast

import yaml

from odrace_ros.errors import InputError
from odrace_ros.files import read_text

MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 1 << 20
MAX_LEVELS = 20
LOOKALIKES = (("\xa0", "a no-break space"), ("\t", "a tab"))


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """Refuses repeated keys, and reads numbers as people mean them: 1e-2 is 0.01, 010 is ten, 1:30 is text.

    libyaml parses, and Python composes, so that each node can be checked as it comes.
    """

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)
        self.sizes: dict[int, int] = {}
        self.heights: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            return self._refuse_loop(super().compose_node(parent, index))
        node: Any = super().compose_node(parent, index)
        if isinstance(node, yaml.MappingNode):
            self._refuse_repeats([key for key, _ in node.value])
        if isinstance(node, yaml.CollectionNode):
            self._refuse_explosion(node)
        return node

    def _refuse_loop(self, node: Any) -> Any:
        if isinstance(node, yaml.CollectionNode) and id(node) not in self.sizes:
            raise yaml.MarkedYAMLError(problem="an alias stands inside its own anchor", problem_mark=node.start_mark)
        return node

    def _refuse_repeats(self, keys: list[yaml.Node]) -> None:
        seen = set()
        for key in keys:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark)
            seen.add(str(key.value))

    def _refuse_explosion(self, node: yaml.CollectionNode) -> None:
        """Aliases let a small file stand for billions of values."""
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        self.sizes[id(node)] = sum(self.sizes.get(id(child), 1) for child in children)
        self.heights[id(node)] = 1 + max((self.heights.get(id(child), 0) for child in children), default=0)
        if self.sizes[id(node)] > MAX_YAML_VALUES or self.heights[id(node)] > MAX_LEVELS:
            problem = f"more than {MAX_YAML_VALUES} values, or more than {MAX_LEVELS} levels"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


_TAG = "tag:yaml.org,2002:"
_Loader.yaml_implicit_resolvers = {
    first: [rule for rule in rules if rule[0].removeprefix(_TAG) not in ("int", "float", "timestamp")]
    for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(_TAG + "int", re.compile(r"[-+]?\d[\d_]*$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), list("-+.0123456789")
)
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def parse_yaml(text: str, origin: object) -> Any:
    try:
        return yaml.load(text, cast(Any, _Loader))
    except yaml.MarkedYAMLError as error:
        last = len(text.splitlines())  # libyaml puts the end of the text on a line of its own.
        line = f", line {min(error.problem_mark.line + 1, last)}" if error.problem_mark else ""
        hint = "".join(
            f" (the file has {name}; retype it as a plain space)" for mark, name in LOOKALIKES if mark in text
        )
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{origin}{line}: {cause}{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    content = parse_yaml(read_text(path, MAX_YAML_BYTES), path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is empty" if content is None else f"{path} must hold `key: value` lines")
    return content
