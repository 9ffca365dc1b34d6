"""What projects import from the stock spider middlewares."""
