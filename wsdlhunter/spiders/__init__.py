"""One small module for each spider."""
