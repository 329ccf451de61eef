"""Executable op definitions for the WebNN specification."""
