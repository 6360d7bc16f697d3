"""What a sweep sees of a run. Each observer records facts, and offers places for a fault."""
