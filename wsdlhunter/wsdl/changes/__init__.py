"""The rules behind `diff`: of values, of a type's fields, and of whole messages."""
