"""Running code that a model wrote, or an outside program, with access to little."""
