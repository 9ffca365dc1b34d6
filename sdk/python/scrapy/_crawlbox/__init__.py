"""Runs a Scrapy spider and its project as one crawlbox plugin. Spiders import nothing from here."""
