"""Bots and rendered scenes, for the demo, `simulate` and the tests."""
