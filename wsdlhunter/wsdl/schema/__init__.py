"""XML Schema, resolved into a graph of fields."""
