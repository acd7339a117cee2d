"""JATS, TEI, HTML and DOCX, into the same blocks as a PDF."""
