"""The JSON API. Each route's docstring is its description in the OpenAPI document."""
