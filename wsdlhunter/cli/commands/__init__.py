"""One module for each subcommand. Only those that fetch may import Scrapy, and lazily."""
