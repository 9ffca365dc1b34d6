"""Connects the SDK's classes to the plugin contract. Plugins import nothing from here."""
