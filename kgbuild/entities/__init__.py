"""From text to mentions, and from mentions to entities."""
