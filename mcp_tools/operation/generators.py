"""The tools that write documents."""

from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

from mcp_tools.core.errors import ToolError
from mcp_tools.core.tool import InputFiles, Json, MadeFile, NamedOutput, tool

if TYPE_CHECKING:
    from mcp_tools.documents.write.blocks import Block

Rows = Annotated[Json, "JSON list of rows, header first"]
Content = Annotated[str, "Markdown; {{image_1}} places the first image"]


@tool("CsvFileGenerator", backend="Python", work="light")
def csv_file(output: NamedOutput, data_str: Rows) -> Path:
    """Write a CSV file."""
    from mcp_tools.documents.write.sheets import write_csv

    return _save(write_csv(data_str), output, ".csv")


@tool("XlsxFileGenerator", backend="openpyxl", work="heavy")
def xlsx_file(
    output: NamedOutput,
    data_str: Annotated[Json, 'JSON list of rows, header first; or {"sheet name": rows, ...}'],
    formulas: Annotated[bool, "treat cells that begin with = as formulas"] = False,
) -> MadeFile:
    """Write an Excel workbook."""
    from mcp_tools.documents.write.sheets import write_xlsx

    data, kept_as_text = write_xlsx(data_str, formulas=formulas)
    note = "Cells that begin with = were kept as text. For formulas, pass formulas=true."
    return MadeFile(_save(data, output, ".xlsx"), note if kept_as_text else "")


@tool("DocxFileGenerator", backend="python-docx", work="heavy")
def docx_file(
    output: NamedOutput, content: Content, image_paths: InputFiles = (), render_markdown: bool = True
) -> Path:
    """Write a Word document."""
    from mcp_tools.documents.write.docx import write_docx

    return _save(write_docx(_blocks(content, image_paths, render_markdown, output)), output, ".docx")


@tool("PdfFileGenerator", backend="Typst", work="heavy")
def pdf_file(
    output: NamedOutput, content: Content, image_paths: InputFiles = (), render_markdown: bool = True
) -> MadeFile:
    """Write a PDF document."""
    from mcp_tools.documents.write.pdf import write_pdf

    data, left_out = write_pdf(_blocks(content, image_paths, render_markdown, output))
    return MadeFile(_save(data, output, ".pdf"), left_out and f"Left out, because no font has them: {left_out[:40]}")


@tool("PptxFileGenerator", backend="python-pptx", work="heavy")
def pptx_file(
    output: NamedOutput,
    slides_content_str: Annotated[Json, 'JSON list of {"title", "content", "notes"}'],
    image_paths: InputFiles = (),
) -> MadeFile:
    """Write a PowerPoint file. A slide's content is Markdown; {{image_1}} places the first image."""
    from mcp_tools.documents.write.pictures import DocumentPictures
    from mcp_tools.documents.write.pptx import write_pptx
    from mcp_tools.documents.write.slides import plan

    slides = plan(slides_content_str, DocumentPictures(image_paths, output.workspace.file))
    note = f"Some content did not fit and went on to further slides: there are {len(slides)}."
    return MadeFile(
        _save(write_pptx(slides), output, ".pptx"), note if any(slide.continued for slide in slides) else ""
    )


@tool("HtmlFileGenerator", backend="Python", work="heavy")
def html_file(output: NamedOutput, html_code: Annotated[str, "a page or a fragment"]) -> Path:
    """Write an HTML file."""
    from mcp_tools.documents.write.html import write_html

    return _save(write_html(html_code, PurePath(output.filename or "").stem), output, ".html", ".htm")


def _blocks(content: str, images: tuple[Path, ...], markdown: bool, output: NamedOutput) -> list["Block"]:
    from mcp_tools.documents.write.blocks import parse
    from mcp_tools.documents.write.pictures import DocumentPictures

    pictures = DocumentPictures(images, output.workspace.file)
    if blocks := [*parse(content, pictures, markdown=markdown), *pictures.unplaced()]:
        return blocks
    raise ToolError("content is empty.")


def _save(data: bytes, output: NamedOutput, *suffixes: str) -> Path:
    path = output.path(*suffixes)
    path.write_bytes(data)
    return path
