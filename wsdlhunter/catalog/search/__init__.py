"""Full-text search over services and pages."""
