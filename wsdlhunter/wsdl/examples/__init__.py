"""Make up XML that a schema accepts: elements, their values, and text to fit a pattern."""
