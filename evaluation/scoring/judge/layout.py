"""The pages of Office files and web pages, drawn for the judge with the programs that the run has on record."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from evaluation.scoring.judge.exhibits import Exhibit, numbered
from evaluation.scoring.work import ScoringError
from mcp_tools.documents.formats import format_of
from mcp_tools.documents.render import CannotDraw, RendererMissing, render, renderer_for

_CAPTIONS = {"pptx": "Slide", "html": "Screen"}


@dataclass
class Layout:
    programs: Collection[str]
    cache: Path
    room: int
    """How many more files may be drawn. Each takes seconds, and needs room for a picture of its own."""

    def show(self, exhibit: Exhibit, path: Path, workspace: Path) -> None:
        """Put a document's pages in place of its embedded images, which they hold. The file must be known to open."""
        if renderer_for(path) not in self.programs:
            return
        if not self.room:
            exhibit.left_out.append("its layout")
            return
        self.room -= 1
        try:
            pages = render(path, workspace, self.cache, programs=self.programs)
        except CannotDraw as error:
            # Without the folder, whose name would tell the judge who made the file.
            cause = str(error).replace(f"{workspace.resolve()}/", "")
            exhibit.left_out.append(f"its layout, which could not be drawn ({cause.rstrip('.')})")
        except (RendererMissing, OSError) as error:
            raise ScoringError(
                f"This run shows the judge drawn pages, and the {exhibit.title} could not be drawn here: "
                f"{str(error).rstrip('.')}. Mend that, and repeat the command."
            ) from error
        else:
            assert pages
            caption = _CAPTIONS.get(format_of(path), "Page")
            exhibit.picture_count = pages.count
            exhibit.draw = lambda count: numbered(caption, pages.pictures(count))
            if pages.note:
                exhibit.text = f"[About its pictures: {pages.note}]\n{exhibit.text}"
