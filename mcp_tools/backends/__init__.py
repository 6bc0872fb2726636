"""The models and services behind the tools."""
