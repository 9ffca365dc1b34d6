"""The stock downloader middlewares that projects extend."""
