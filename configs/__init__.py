"""Ready TOML files, which `magicseeds run NAME` finds by name."""
