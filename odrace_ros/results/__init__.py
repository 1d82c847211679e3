"""Result folders, checkpoints and recordings. docs/formats.md describes the files."""
