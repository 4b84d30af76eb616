"""The `ac15` command line: its flags, and its output in the terminal."""
