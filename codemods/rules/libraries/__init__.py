"""Companion libraries: Addons, Hub and the rest."""
