"""What spiders derive from: the base spider, its arguments and its download handler."""
