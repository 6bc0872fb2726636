"""What DOCX, PPTX and XLSX files have in common: the package, styled text, equations, charts and drawings."""
