"""Ready-made TOML configs, which `magicseeds run NAME` finds by name."""
