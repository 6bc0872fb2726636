"""The model door over HTTP, for programs that bring their own client: any of three formats in, any provider out."""
