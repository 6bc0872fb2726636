"""Documents as plain functions, shared by the tools, the search index, the judge and the checks."""

from mcp_tools.documents.contents import embedded_images, page_pictures, read_document

__all__ = ["embedded_images", "page_pictures", "read_document"]
