"""The helpers that spiders import."""
