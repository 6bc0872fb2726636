"""The model door: providers, wire formats, prices and retries."""
