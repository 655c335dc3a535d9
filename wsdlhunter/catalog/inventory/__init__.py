"""The rows of the view `inventory`, which are derived, like the search index, at each commit."""
