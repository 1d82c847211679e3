"""The `champion` variant: challengers race a champion on reward rate. docs/champion.md gives the method."""
