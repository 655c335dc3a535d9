"""From bytes to a tree: recognise a document, and repair it."""
