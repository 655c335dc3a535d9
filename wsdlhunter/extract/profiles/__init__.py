"""Registry profiles: loading and checking them, and the parts that read a page by one."""
