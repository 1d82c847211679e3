import re
from pathlib import Path

from odrace_ros import __version__

ROOT = Path(__file__).parent.parent


def test_the_command_the_packages_and_the_changelog_name_one_version(odrace):
    assert odrace("--version").stdout == f"odrace {__version__}\n"
    for file, before in {"setup.py": 'version="', "package.xml": "<version>", "CHANGELOG.md": "## "}.items():
        assert re.search(rf"{before}([\d.]+)", (ROOT / file).read_text())[1] == __version__
