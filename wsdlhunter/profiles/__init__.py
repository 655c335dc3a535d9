"""Built-in registry profiles, one TOML file each."""
