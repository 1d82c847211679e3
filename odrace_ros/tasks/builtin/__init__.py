"""The tasks that we ship, each written as a user would write one."""
