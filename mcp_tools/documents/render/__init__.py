"""DOCX, PPTX, XLSX and HTML files as pictures of their pages, drawn by LibreOffice and Chromium."""

from mcp_tools.documents.render.pages import Pages, render
from mcp_tools.documents.render.renderers import CannotDraw, RendererMissing, advice, installed, renderer_for

__all__ = ["CannotDraw", "Pages", "RendererMissing", "advice", "installed", "render", "renderer_for"]
