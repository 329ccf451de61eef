"""Laying a proposal's `changes.yaml` over the definitions."""
